//! The edits to a strategy that might unblock a rollout.

use serde_json::json;

use super::remedy::{Remedy, cost};
use crate::model::Controller;
use crate::rules::{Alteration, Proposal};
use crate::simulation::{StuckRollout, Subject};

/// Lets old pods go first.
pub fn restrategise(subject: &Subject, stuck: &StuckRollout) -> Vec<Remedy> {
    let root = subject.meta().span;
    let set = |strategy: &str, field: &str, count: usize| {
        Alteration::set(root, &["spec", strategy, "rollingUpdate", field], count)
    };
    let unavailable = stuck.limits.unavailable + 1;
    match subject.controller() {
        Some(Controller::DaemonSet) => {
            let alterations = [set("updateStrategy", "maxSurge", 0), set("updateStrategy", "maxUnavailable", 1)];
            vec![Remedy::edit(cost::SLIP, Proposal::new("set maxSurge: 0 and maxUnavailable: 1", alterations))]
        }
        Some(Controller::Deployment) => {
            let recreate = Alteration::set(root, &["spec", "strategy"], json!({"type": "Recreate"}));
            vec![
                Remedy::edit(
                    cost::SLIP,
                    Proposal::new(
                        format!("set maxUnavailable: {unavailable}"),
                        [set("strategy", "maxUnavailable", unavailable)],
                    ),
                ),
                Remedy::edit(
                    cost::NODE_CHANGE,
                    Proposal::new("set the strategy's type to Recreate, which stops all old pods first", [recreate]),
                ),
            ]
        }
        _ => Vec::new(),
    }
}
