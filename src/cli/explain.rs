//! `schedlint explain`.

use itertools::Itertools;

use super::args::{ExplainArgs, Format};
use super::invocation::Invocation;
use super::{Error, Status, abandon, print, tell};
use crate::explanation::{spelling, text};
use crate::fix::Fixer;
use crate::model::ObjectId;
use crate::report::{human, json, short};
use crate::rules::Analysis;
use crate::simulation::{Account, Origin, Request, Subject, Verdict};

pub fn run(invocation: &Invocation<'_>, args: &ExplainArgs) -> Result<Status, Error> {
    let format = invocation.options.format;
    invocation.options.require_format("explain", &[Format::Human, Format::Short, Format::Json])?;
    let project = invocation.load_and_warn()?;
    let stage = project.stage();
    let mut requests = match &args.name {
        Some(name) => named(&stage.subjects, name)?,
        None => everything(&stage.subjects),
    };
    if format != Format::Json && args.name.is_none() {
        // To a reader, the replicas of one workload are one story.
        requests.dedup_by_key(|(subject, _)| *subject);
    }
    if requests.is_empty() {
        tell("nothing to explain: the input holds no workloads or unbound pods; name a running pod with --for");
    }
    let simulation = stage.clone().run();
    let accounts = if args.alone { stage.accounts_alone(&requests) } else { simulation.accounts(&requests) };
    let analysis = Analysis::new(&invocation.settings, &project, &simulation);
    let mut fixer = if args.name.is_some() { Fixer::thorough(&analysis) } else { Fixer::new(&analysis) };
    // Fixes are checked beside the other subjects, which `--alone` asks us to ignore.
    let is_fixable = |account: &Account| !args.alone || simulation.outcomes[account.subject].placed == 0;
    let fixes = accounts.iter().map(|account| match account.verdict {
        Verdict::Pending if is_fixable(account) => fixer.cures(account.subject).unwrap_or_default(),
        _ => Vec::new(),
    });
    let fixes = fixes.collect_vec();

    let mut page = invocation.options.page();
    match format {
        Format::Json => print(&json::to_text(&json::explain(&accounts, &fixes, &project.sources)))?,
        Format::Short => short::explain(&mut page, &accounts, &simulation.subjects, &project.sources),
        _ => accounts
            .iter()
            .zip(&fixes)
            .for_each(|(account, fixes)| human::explain(&mut page, account, fixes, &project.sources)),
    }
    print(&page.into_text())?;
    let is_trouble = |account: &Account| {
        account.verdict == Verdict::Pending || simulation.subjects[account.subject].origin == Origin::Invalid
    };
    let status = invocation.status(&project, accounts.iter().any(is_trouble));
    abandon((accounts, simulation, project));
    Ok(status)
}

/// Every workload that the input holds, and every unbound Pod.
fn everything(subjects: &[Subject]) -> Vec<Request> {
    let reported = subjects.iter().enumerate().filter(|(_, subject)| subject.is_reported());
    let requests = reported.flat_map(|(index, subject)| {
        let is_own_pod = |pod: &&std::sync::Arc<crate::admission::Pod>| {
            pod.object.as_ref().is_some_and(|object| !object.meta.is_context)
        };
        let whole = (subject.origin != Origin::Inferred).then_some((index, None));
        whole.into_iter().chain(subject.unbound_pods().filter(is_own_pod).map(move |pod| (index, Some(pod.clone()))))
    });
    requests.collect()
}

/// What `--for` names. Cluster state counts too, but only when nothing else has that name.
fn named(subjects: &[Subject], name: &str) -> Result<Vec<Request>, Error> {
    let whole =
        subjects.iter().enumerate().filter(|(_, subject)| is_named(subject.id, name)).map(|(index, _)| (index, None));
    let pods =
        subjects.iter().enumerate().filter(|(_, subject)| !subject.is_bare_pod()).flat_map(|(index, subject)| {
            subject
                .existing
                .iter()
                .filter(|each| is_named(each.pod.id(), name))
                .map(move |each| (index, Some(each.pod.clone())))
        });
    let found = whole.chain(pods).min_set_by_key(|(index, _): &Request| !subjects[*index].is_reported());
    if !found.is_empty() {
        return Ok(found);
    }
    let names = || subjects.iter().map(|subject| subject.id.name);
    let hint = match spelling::nearest(name.rsplit('/').next().unwrap_or(name), names()) {
        Some(near) => format!(
            "did you mean {}?",
            subjects.iter().filter(|each| each.id.name == near).map(|each| each.id).unique().join(" or ")
        ),
        None if subjects.is_empty() => "it holds no workloads or pods".into(),
        None => format!("it holds {}", text::list(names().unique(), 8)),
    };
    Err(Error::Usage(format!("nothing in the input is called {name}; {hint}")))
}

/// `name`, `namespace/name`, `kind/name` or `kind/namespace/name`.
fn is_named(id: ObjectId, written: &str) -> bool {
    let is_kind = |word: &str| id.is_of_kind(word);
    let (qualifier, name) =
        written.rsplit_once('/').map_or((None, written), |(qualifier, name)| (Some(qualifier), name));
    id.name == name
        && qualifier.is_none_or(|qualifier| match qualifier.split_once('/') {
            Some((first, second)) => {
                (is_kind(first) && id.namespace == second) || (id.namespace == first && is_kind(second))
            }
            None => id.namespace == qualifier || is_kind(qualifier),
        })
}
