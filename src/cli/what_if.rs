//! `schedlint what-if`.

use itertools::Itertools;

use super::args::Format;
use super::invocation::Invocation;
use super::output::{Error, Status, abandon, print};
use super::what_if_args::WhatIfArgs;
use crate::explanation::{NodeLabels, spelling, text};
use crate::model::{Effect, Name, Taint};
use crate::report::{human, json};
use crate::scheduler::{Cluster, NodeId};
use crate::simulation::simulate;
use crate::simulation::what_if::{self, NodeChange, Scenario};

/// A change as typed: its description, the nodes that it names, and what it does to them.
type Typed<'a> = (String, &'a str, NodeChange);

pub fn run(invocation: &Invocation<'_>, args: &WhatIfArgs) -> Result<Status, Error> {
    invocation.options.require_format("what-if", &[Format::Human, Format::Json])?;
    let typed = typed_changes(args)?;
    if typed.is_empty() && args.lose_each.is_none() {
        return Err(Error::Usage(
            "what-if needs a change: --lose, --cordon, --uncordon, --taint, --label or --lose-each".into(),
        ));
    }
    let project = invocation.load_and_warn()?;
    invocation.require_nodes(&project, "what-if")?;
    let mut simulation = simulate(project.stage());
    let scenarios = scenarios(typed, args.lose_each.as_deref(), &simulation.world.cluster)?;
    let impacts = what_if::play(&mut simulation, &scenarios);

    let subjects = &simulation.subjects;
    // With nothing but `--cluster` to go on, its workloads are evidently what the question is about.
    let reports_all = !subjects.iter().any(|subject| subject.is_reported());
    let results = scenarios.iter().zip(&impacts).map(|(scenario, impacts)| {
        (
            scenario.name.as_str(),
            impacts.iter().filter(|impact| reports_all || subjects[impact.subject].is_reported()).collect_vec(),
        )
    });
    let results = results.collect_vec();
    if invocation.options.format == Format::Json {
        invocation.print_json(json::what_if(&results, &simulation, reports_all, &project.sources), &project)?;
    } else {
        let mut page = invocation.options.page();
        human::what_if(&mut page, &results, subjects, &project.sources, invocation.options.verbose);
        print(&page.into_text())?;
    }
    let has_loss = results.iter().flat_map(|(_, impacts)| impacts).any(|impact| impact.is_loss());
    let status = invocation.status(&project, Status::failed_if(has_loss));
    abandon((simulation, project));
    Ok(status)
}

fn typed_changes(args: &WhatIfArgs) -> Result<Vec<Typed<'_>>, Error> {
    let mut typed = Vec::new();
    for (nodes, label) in args.label.iter().tuples() {
        typed.push((format!("label {nodes} {label}"), nodes.as_str(), parse_label(label)?));
    }
    for (nodes, taint) in args.taint.iter().tuples() {
        typed.push((format!("taint {nodes} {taint}"), nodes.as_str(), parse_taint(taint)?));
    }
    let plain = [
        ("cordon", &args.cordon, NodeChange::Cordon),
        ("uncordon", &args.uncordon, NodeChange::Uncordon),
        ("lose", &args.lose, NodeChange::Lose),
    ];
    for (verb, selections, change) in plain {
        typed.extend(selections.iter().map(|nodes| (format!("{verb} {nodes}"), nodes.as_str(), change.clone())));
    }
    Ok(typed)
}

fn parse_label(written: &str) -> Result<NodeChange, Error> {
    let key_of = |label: &str| Name::from(label.split('=').next().unwrap_or(label));
    match (written.strip_suffix('-'), written.split_once('=')) {
        (Some(label), _) if !label.is_empty() => Ok(NodeChange::RemoveLabel(key_of(label))),
        (_, Some((key, value))) if !key.is_empty() => Ok(NodeChange::SetLabel(key.into(), value.into())),
        _ => Err(Error::Usage(format!("{written} is not a label; write key=value, or key- to remove one"))),
    }
}

fn parse_taint(written: &str) -> Result<NodeChange, Error> {
    let change = match written.strip_suffix('-') {
        Some(taint) if taint.contains(':') => {
            Taint::parse(taint).map(|taint| NodeChange::RemoveTaint(taint.key, Some(taint.effect)))
        }
        Some(key) => key
            .split('=')
            .next()
            .filter(|key| !key.is_empty())
            .map(|key| NodeChange::RemoveTaint(key.into(), None::<Effect>)),
        None => Taint::parse(written).map(NodeChange::AddTaint),
    };
    change.ok_or_else(|| {
        Error::Usage(format!("{written} is not a taint; write key=value:Effect with NoSchedule, PreferNoSchedule or NoExecute, and a trailing - to remove one"))
    })
}

fn scenarios(typed: Vec<Typed<'_>>, lose_each: Option<&str>, cluster: &Cluster) -> Result<Vec<Scenario>, Error> {
    let mut common = Scenario { name: typed.iter().map(|(name, ..)| name).join(", "), changes: Vec::new() };
    for (_, nodes, change) in typed {
        common.changes.push((select(nodes, cluster)?, change));
    }
    let Some(key) = lose_each else { return Ok(vec![common]) };
    let domains =
        cluster.node_ids().filter_map(|node| Some((cluster.node(node).labels().lookup(key)?, node))).into_group_map();
    if domains.is_empty() {
        let near = spelling::nearest_key(key, NodeLabels::new(cluster.nodes()).keys());
        return Err(Error::Usage(format!(
            "no node has the label {key}{}",
            near.map(|near| format!("; did you mean {near}?")).unwrap_or_default()
        )));
    }
    let scenarios = domains.into_iter().sorted().map(|(value, nodes)| {
        let name =
            [common.name.clone(), format!("lose {key}={value}")].into_iter().filter(|part| !part.is_empty()).join(", ");
        Scenario { name, changes: common.changes.iter().cloned().chain([(nodes, NodeChange::Lose)]).collect() }
    });
    Ok(scenarios.collect())
}

fn select(written: &str, cluster: &Cluster) -> Result<Vec<NodeId>, Error> {
    let selected = match written.split_once('=') {
        Some((key, value)) => cluster
            .node_ids()
            .filter(|&node| cluster.node(node).labels().lookup(key).is_some_and(|own| own == value))
            .collect_vec(),
        None => cluster.find_node(written.into()).into_iter().collect(),
    };
    if selected.is_empty() {
        let names = text::list(cluster.nodes().map(|node| node.name()), 5);
        return Err(Error::Usage(format!("no node matches {written}; give a name ({names}) or a label as key=value")));
    }
    Ok(selected)
}
