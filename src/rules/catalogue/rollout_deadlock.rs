use super::prelude::*;
use crate::explanation::MoreNodes;
use crate::model::{Portion, Spanned, Strategy};
use crate::scheduler::Rejection;
use crate::simulation::{Downgrade, StuckRollout};

pub static RULE: Rule = Rule {
    id: "rollout-deadlock",
    category: Category::Pending,
    severity: Severity::Error,
    summary: "The replicas fit, but a rollout can never finish.",
    details: "
By default a Deployment of up to three replicas may not stop an old pod until a new one runs, because
`maxUnavailable: 25%` rounds down to 0. If the extra pod cannot run, the rollout hangs: hard anti-affinity with no
spare node, a host port, the only GPU, a ReadWriteOncePod claim, or no room or quota for one more.

Let an old pod go first with `maxUnavailable: 1`, keep revisions from repelling each other with `matchLabelKeys:
[pod-template-hash]`, or add room. It is a warning under the same conditions as `replicas-do-not-fit`,
and where a Pending pod would take the room that an old pod frees.
",
    bad: Example::PodSpec(
        3,
        "
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: web}}
",
    ),
    good: Example::PodSpec(
        3,
        "
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: web}}
        matchLabelKeys: [pod-template-hash]
",
    ),
    check: Check::Outcome(check),
};

fn check(case: &Case<'_>) -> Option<Finding> {
    let (stuck, is_update) = case.outcome.deadlock()?;
    let (obstacle, wanted) = (stuck.obstacle.as_ref()?, case.outcome.wanted);
    let which = if is_update && case.subject.is_outdated { "this rollout" } else { "its next rollout" };
    let why = match obstacle {
        Obstacle::Denied(denial) => denial.message.as_str(),
        _ => "no node takes the new pod",
    };
    let fit = if wanted == 1 { "the replica fits".into() } else { format!("all {wanted} replicas fit") };
    let mut finding =
        with_obstacle(case.finding(&RULE, format!(": {fit}, but {which} deadlocks: {why}")), obstacle, case);
    let strategy = case.subject.workload()?.strategy?;
    finding.notes.splice(..0, arithmetic(strategy.item, stuck, case));
    if let Some(ways_out) = ways_out(stuck, obstacle, case) {
        finding.help.retain(|_| obstacle.refusal().is_none());
        finding.help.insert(0, ways_out);
    }
    Some(downgrade(finding.mark(strategy.span, "the strategy"), case))
}

fn arithmetic(strategy: Strategy, stuck: &StuckRollout, case: &Case<'_>) -> Option<String> {
    let Strategy::Rolling { surge, unavailable } = strategy else { return None };
    let progress = format!("it stops at {} old and {} new", stuck.old, stuck.new);
    if matches!(case.subject.controller()?, Controller::StatefulSet { .. }) {
        return Some(format!("a StatefulSet deletes each pod before making its replacement; {progress}"));
    }
    let describe = |field: &str, portion: Spanned<Portion>, direction: &str, result: usize| {
        let default = if portion.span.is_written() { "" } else { " (the default)" };
        match portion.item {
            Portion::Count(count) => format!("{field} is {count}{default}"),
            percent => format!("{field} {percent}{default} of {} rounds {direction} to {result}", case.outcome.wanted),
        }
    };
    let direction = if case.subject.is_daemon_set() { "up" } else { "down" };
    Some(format!(
        "{} and {}, so no further old pod may stop until a new one runs; {progress}",
        describe("maxSurge", surge, "up", stuck.limits.surge),
        describe("maxUnavailable", unavailable, direction, stuck.limits.unavailable),
    ))
}

fn ways_out(stuck: &StuckRollout, obstacle: &Obstacle, case: &Case<'_>) -> Option<String> {
    let mut ways = match case.subject.controller()? {
        Controller::DaemonSet => vec!["set maxSurge: 0 and maxUnavailable: 1".to_string()],
        _ if matches!(case.outcome.downgrade, Some(Downgrade::PendingCompetitor(_))) => {
            vec!["make room for the Pending pod first, or give this workload a higher priority".into()]
        }
        Controller::Deployment if stuck.limits.unavailable == 0 => vec!["set maxUnavailable: 1".into()],
        Controller::Deployment => vec!["raise maxUnavailable, or use strategy type Recreate".into()],
        _ => return None,
    };
    if let Some(refusal) = obstacle.refusal() {
        if refusal
            .leading_reasons()
            .any(|reason| matches!(reason.rejection, Rejection::AntiAffinity { .. } | Rejection::Skew { .. }))
        {
            // Pods that run already keep their old rule, which goes on repelling the new ones.
            let when = if case.subject.existing.is_empty() { "" } else { " (from the rollout after next)" };
            ways.push(format!("add matchLabelKeys: [pod-template-hash] to the rule{when}"));
        }
        ways.extend(matches!(refusal.more_nodes, MoreNodes::Like(_)).then(|| "add a node".into()));
    }
    Some(ways.join(", or "))
}
