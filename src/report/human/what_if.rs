//! Who a change displaces, and who cannot come back.

use std::cmp::Reverse;

use itertools::Itertools;

use super::drain;
use super::excerpt::excerpt;
use super::node_table::{node_table, quoted_marks};
use crate::explanation::text::{count, list};
use crate::report::doubts;
use crate::report::page::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use crate::rules::{Severity, more_nodes_note};
use crate::simulation::what_if::{Impact, Played};
use crate::simulation::{Obstacle, Simulation, Subject};
use crate::source::Sources;

/// Losing a zone displaces thousands of workloads; those that simply come back need not each be listed.
const MOST_ROWS: usize = 20;
const MOST_EXPLANATIONS: usize = 5;
/// With more scenarios than this, those that end alike are told once.
const MOST_TABLES: usize = 4;
/// For each of so many tables.
const FEWER_ROWS: usize = 5;

type Named<'a> = &'a (&'a str, Played);

/// Every scenario's table comes first, the worst leading, and the reasons after them, once for each workload.
pub fn what_if(
    page: &mut Page,
    scenarios: &[(&str, Played)],
    simulation: &Simulation,
    sources: &Sources,
    is_verbose: bool,
) {
    let report = Report { subjects: &simulation.subjects, sources, is_verbose };
    let harm = |played: &Played| (played.is_blocked(), losses(played).map(Impact::lost).sum::<usize>());
    let ordered = scenarios.iter().sorted_by_key(|(_, played)| Reverse(harm(played))).collect_vec();
    let is_grouped = ordered.len() > MOST_TABLES && !is_verbose;
    if is_grouped {
        report.groups(page, &ordered);
    } else {
        for scenario in &ordered {
            report.scenario(page, scenario, &[], if is_verbose { usize::MAX } else { MOST_ROWS });
        }
    }
    report.explanations(page, &ordered, if is_grouped { 1 } else { MOST_EXPLANATIONS });
    if scenarios.iter().any(|(_, played)| played.drain.is_some()) {
        lacking_input(page, simulation);
    }
    if ordered.len() > 1 {
        page.hanging((PLAIN, ""), (BOLD, &tally(&ordered)));
    }
}

fn losses(played: &Played) -> impl Iterator<Item = &Impact> {
    played.impacts.iter().filter(|impact| impact.is_loss())
}

fn is_open(played: &Played) -> bool {
    !played.has_failed() && played.impacts.iter().any(|impact| !impact.doubts.is_empty())
}

fn tally(scenarios: &[Named<'_>]) -> String {
    let among = |holds: fn(&Played) -> bool| scenarios.iter().filter(|(_, played)| holds(played)).count();
    let (blocked, open) = (among(Played::is_blocked), among(is_open));
    let losing = among(Played::has_failed) - blocked;
    let parts = [
        (blocked, "is blocked", "are blocked"),
        (losing, "loses replicas", "lose replicas"),
        (open, "is unknown", "are unknown"),
        (scenarios.len() - blocked - losing - open, "loses none", "lose none"),
    ];
    let parts = parts.into_iter().filter(|&(number, ..)| number > 0);
    let parts = parts.map(|(number, one, many)| format!("{number} {}", if number == 1 { one } else { many }));
    format!("{}: {}", count(scenarios.len(), "scenario"), parts.format(", "))
}

/// A drain of an input that lacks these passes too easily.
fn lacking_input(page: &mut Page, simulation: &Simulation) {
    let inventory = &simulation.admission.inventory;
    if inventory.pods.is_empty() && !inventory.is_complete {
        page.hanging((PLAIN, ""), (DIM, "the input holds no pods, so the nodes were taken to hold only its workloads"));
    }
    if inventory.budgets.is_empty() && !inventory.is_complete {
        page.hanging(
            (PLAIN, ""),
            (DIM, "the input holds no PodDisruptionBudgets; if there are any, add: kubectl get pdb -A -o yaml"),
        );
    }
}

struct Report<'a> {
    subjects: &'a [Subject],
    sources: &'a Sources,
    is_verbose: bool,
}

impl Report<'_> {
    /// Scenarios in which the same workloads lose replicas share a table, and the harmless ones a line.
    fn groups(&self, page: &mut Page, ordered: &[Named<'_>]) {
        let (failed, harmless): (Vec<Named<'_>>, Vec<_>) = ordered.iter().partition(|(_, played)| played.has_failed());
        let ending = |played: &Played| (played.is_blocked(), losses(played).map(|impact| impact.subject).collect_vec());
        let groups = failed.iter().copied().enumerate().into_group_map_by(|(_, (_, played))| ending(played));
        let groups = groups.into_values().sorted_by_key(|group| group[0].0).collect_vec();
        for group in groups.iter().take(MOST_TABLES) {
            let alike = group[1..].iter().map(|(_, (name, _))| *name).collect_vec();
            self.scenario(page, group[0].1, &alike, losses(&group[0].1.1).count().min(FEWER_ROWS));
        }
        let rest = groups.iter().skip(MOST_TABLES).flatten().map(|&(_, scenario)| scenario).collect_vec();
        if !rest.is_empty() {
            let losers = rest.iter().flat_map(|(_, played)| losses(played)).map(|impact| impact.subject).unique();
            let losers = list(losers.map(|index| self.subjects[index].id.phrase()), 3);
            let scenarios = count(rest.len(), "more scenario");
            page.hanging((PLAIN, ""), (PLAIN, &format!("{scenarios}, which --verbose lists, fail for {losers}")));
            page.blank();
        }
        if !harmless.is_empty() {
            let names = list(harmless.iter().map(|(name, _)| short_name(name)), 2);
            page.hanging((PLAIN, ""), (GOOD, &format!("no workload is known to lose a replica without {names}")));
            unknowns(page, harmless.iter().flat_map(|(_, played)| &played.impacts));
            page.blank();
        }
    }

    fn scenario(&self, page: &mut Page, (name, played): Named<'_>, alike: &[&str], most_rows: usize) {
        let impacts = played.impacts.iter().filter(|impact| impact.is_notable()).collect_vec();
        let evictions: usize = impacts.iter().map(|impact| impact.displaced).sum();
        let displaced = format!("{} displaced", count(evictions, "pod"));
        let mut result = match losses(played).count() {
            0 if evictions == 0 => "nobody is displaced".into(),
            0 => format!("{displaced}, and no workload is known to lose a replica"),
            losers if evictions == 0 => format!("{} left short", count(losers, "workload")),
            losers => format!("{displaced}, and {} left with fewer replicas", count(losers, "workload")),
        };
        if let Some(drain) = &played.drain {
            result = format!("the drain {}; {result}", drain::verdict(drain));
        }
        let style = if played.has_failed() { severity_style(Severity::Error) } else { GOOD };
        page.hanging((PLAIN, ""), (style, &format!("{name}: {result}")));
        if !alike.is_empty() {
            page.labelled(DIM, "the same workloads without", &list(alike.iter().map(|name| short_name(name)), 2));
        }
        if let Some(drain) = &played.drain {
            drain::blockers(page, drain, self.sources, self.is_verbose);
            drain::ways_out(page, played, self.subjects, self.is_verbose);
            page.blank();
        }
        self.table(page, &impacts, most_rows);
        unknowns(page, impacts.into_iter());
        page.blank();
    }

    fn table(&self, page: &mut Page, impacts: &[&Impact], most_rows: usize) {
        let ordered = impacts
            .iter()
            .sorted_by_key(|each| (!each.is_loss(), each.stranded.is_none(), each.let_in == 0, each.doubts.is_empty()));
        let rows = ordered.take(most_rows).map(|impact| {
            let subject = &self.subjects[impact.subject];
            let counts = [impact.displaced.to_string(), format!("{} of {}", impact.placed, impact.wanted)];
            let fate = (if impact.is_loss() { severity_style(Severity::Error) } else { PLAIN }, fate(impact, subject));
            [(BOLD, subject.id.phrase())].into_iter().chain(counts.map(|cell| (PLAIN, cell))).chain([fate]).collect()
        });
        let rows = rows.collect_vec();
        if !rows.is_empty() {
            page.grid(&["WORKLOAD", "DISPLACED", "THEN RUNNING", ""].map(String::from), &rows);
        }
        if impacts.len() > most_rows {
            page.line(&[(DIM, &format!("  and {} more, which --verbose lists", impacts.len() - most_rows))]);
        }
    }

    fn explanations(&self, page: &mut Page, ordered: &[Named<'_>], most: usize) {
        let mut troubles = Vec::new();
        for (name, played) in ordered {
            for Impact { subject, obstacle, stranded, .. } in &played.impacts {
                let what = if self.subjects[*subject].is_daemon_set() { "lacks a pod" } else { "cannot come back" };
                troubles.extend(obstacle.iter().map(|why| (*name, *subject, Severity::Error, what, why)));
                let what = "could not return if restarted";
                troubles.extend(stranded.iter().map(|why| (*name, *subject, Severity::Warning, what, why)));
            }
            let unplaced = played.drain.iter().flat_map(|drain| &drain.unplaced);
            troubles.extend(unplaced.map(|(subject, why)| (*name, *subject, Severity::Error, "stays short", why)));
        }
        troubles.sort_by_key(|&(_, _, severity, ..)| Reverse(severity));
        let firsts = troubles.iter().unique_by(|&&(name, subject, ..)| (subject, self.is_verbose.then_some(name)));
        let (firsts, most) = (firsts.collect_vec(), if self.is_verbose { usize::MAX } else { most });
        for &&(name, subject, severity, what, obstacle) in firsts.iter().take(most) {
            let headline = format!("{} {what} after \"{name}\"", self.subjects[subject].id.phrase());
            explain(page, severity, &headline, obstacle, self.sources);
        }
        if firsts.len() > most {
            page.line(&[(DIM, &format!("--verbose explains {} more", firsts.len() - most))]);
        }
    }
}

/// The value that `--lose-each` gave the scenario.
fn short_name(name: &str) -> &str {
    name.rsplit('=').next().unwrap_or(name)
}

fn unknowns<'a>(page: &mut Page, impacts: impl Iterator<Item = &'a Impact>) {
    for why in impacts.flat_map(|impact| &impact.doubts).map(doubts::describe).unique() {
        page.labelled(DIM, "unknown", &why);
    }
}

fn fate(impact: &Impact, subject: &Subject) -> String {
    let homeless = impact.lost().saturating_sub(impact.stuck_terminating);
    let cannot = if impact.is_loss() { "cannot" } else { "may not" };
    let parts = [
        (impact.displaced > 0 && subject.is_bare_pod())
            .then(|| "has no controller, so nothing recreates it".to_string()),
        (impact.stuck_terminating > 0).then(|| {
            format!(
                "{} stuck Terminating until the Node is deleted or tainted out-of-service",
                impact.stuck_terminating
            )
        }),
        (homeless > 0 && !subject.is_bare_pod())
            .then(|| format!("{homeless} {cannot} {}", if impact.displaced > 0 { "come back" } else { "start" })),
        impact.waits_for.map(|pod| format!("waits for {pod} to be Ready")),
        (impact.displaced > 0 && impact.lost() == 0)
            .then(|| if impact.doubts.is_empty() { "comes back" } else { "comes back, as far as is known" }.into()),
        (impact.daemons_removed > 0).then(|| format!("leaves {}", count(impact.daemons_removed, "node"))),
        (impact.daemons_added > 0).then(|| format!("is wanted on {}", count(impact.daemons_added, "more node"))),
        impact.delay_seconds.map(|seconds| format!("evicted after {seconds} s (tolerationSeconds)")),
        (impact.let_in > 0).then(|| format!("{} let in", count(impact.let_in, "Pending pod"))),
        (impact.added_nodes > 0).then(|| format!("needs {}", count(impact.added_nodes, "new node"))),
        (!impact.victims.is_empty())
            .then(|| format!("preempts {}", list(impact.victims.iter().map(|victim| victim.qualified_name()), 2))),
        impact.stranded.as_ref().map(|_| "keeps running, but could not return if restarted".into()),
    ];
    parts.into_iter().flatten().join("; ")
}

fn explain(page: &mut Page, severity: Severity, headline: &str, obstacle: &Obstacle, sources: &Sources) {
    let Some(refusal) = obstacle.refusal() else { return };
    let why = match refusal.node_count {
        0 => "no node is left".into(),
        1 => "its pod does not fit the only node".into(),
        nodes => format!("its pod fits none of {nodes} nodes"),
    };
    page.hanging((severity_style(severity), &format!("{severity}: ")), (BOLD, &format!("{headline}: {why}")));
    excerpt(page, &quoted_marks(&refusal.marks(), Some(refusal)), sources, severity_style(severity));
    node_table(page, refusal, sources);
    page.blank();
    refusal.advice().iter().for_each(|help| page.help(help));
    page.labelled(DIM, "note", &more_nodes_note(refusal));
    page.blank();
}
