//! One file per rule: its docs, its examples and its check.

mod affinity_annotation;
mod autoscaler_max_does_not_fit;
mod budget_allows_no_eviction;
pub(super) mod budget_holds_drain;
mod budget_selects_no_pod;
mod cannot_start_again;
mod claim_not_provisioned;
mod claim_not_usable;
mod contradictory_rule;
pub mod controller_reports;
pub mod crashing_pod;
mod daemonset_limited_by_namespace;
pub mod daemonset_matches_no_node;
pub mod daemonset_skips_nodes;
mod deprecated_label;
mod drifted_pod;
mod duplicate_key;
pub(super) mod failed_on_node;
mod field_conflict;
mod gang_does_not_start;
mod immutable_field;
mod inactive_queue;
mod ineffective_exclusion;
mod invalid_after_merge;
mod invalid_value;
mod label_taint_confusion;
mod misplaced_field;
mod missing_label;
mod missing_pods;
mod missing_storage_class;
mod mixed_platform_nodes;
mod narrow_required_rule;
mod never_admitted;
pub(super) mod never_scheduled;
mod node_affinity_does_not_spread;
mod node_anti_affinity;
mod node_name_delayed_claim;
mod node_not_ready;
mod other_scheduler;
mod overlapping_budgets;
mod pods_not_created;
mod pool_change_strands_pods;
mod preempts_jobs;
mod preempts_pods;
mod prelude;
pub mod quota_nearly_used;
mod read_write_once_rollout;
mod removed_api_version;
mod render_error;
mod replicas_do_not_fit;
pub mod replicas_not_spread;
mod replicas_reset;
mod required_during_execution;
mod rollout_deadlock;
mod rule_not_passed_on;
mod scheduled_but_not_started;
mod scheduling_gated;
mod selector_matches_nothing;
mod spread_counts_old_revision;
mod spread_over_one_domain;
mod stuck_terminating;
mod surviving_field;
mod suspicious_quantity;
mod template_error;
mod tolerates_everything;
mod toleration_mismatch;
mod toleration_without_affinity;
mod unchecked;
pub mod unexplained_pending;
mod unknown_field;
mod unknown_field_owner;
pub mod unknown_placement;
mod unknown_topology_key;
mod unmatched_path;
mod unread_field;
mod unread_value;
mod unschedulable;
mod unsupported_field;
pub mod unused_suppression;
mod update_held;
mod waits_in_queue;
mod wrong_type;
mod yaml_syntax;

#[cfg(test)]
mod tests;

/// Of two findings with one cause, the one whose rule comes first here leads.
pub static RULES: &[&super::Rule] = &[
    &yaml_syntax::RULE,
    &template_error::RULE,
    &render_error::RULE,
    &misplaced_field::RULE,
    &unknown_field::RULE,
    &wrong_type::RULE,
    &invalid_value::RULE,
    &node_anti_affinity::RULE,
    &required_during_execution::RULE,
    &immutable_field::RULE,
    &field_conflict::RULE,
    &invalid_after_merge::RULE,
    &removed_api_version::RULE,
    &stuck_terminating::RULE,
    &never_admitted::RULE,
    &gang_does_not_start::RULE,
    &unschedulable::RULE,
    &failed_on_node::RULE,
    &never_scheduled::RULE,
    &node_name_delayed_claim::RULE,
    &claim_not_provisioned::RULE,
    &replicas_do_not_fit::RULE,
    &pods_not_created::RULE,
    &rollout_deadlock::RULE,
    &contradictory_rule::RULE,
    &scheduled_but_not_started::RULE,
    &unexplained_pending::RULE,
    &waits_in_queue::RULE,
    &other_scheduler::RULE,
    &missing_pods::RULE,
    &node_not_ready::RULE,
    &claim_not_usable::RULE,
    &missing_storage_class::RULE,
    &controller_reports::RULE,
    &crashing_pod::RULE,
    &preempts_pods::RULE,
    &preempts_jobs::RULE,
    &pool_change_strands_pods::RULE,
    &daemonset_matches_no_node::RULE,
    &daemonset_limited_by_namespace::RULE,
    &daemonset_skips_nodes::RULE,
    &scheduling_gated::RULE,
    &autoscaler_max_does_not_fit::RULE,
    &unchecked::RULE,
    &unknown_placement::RULE,
    &label_taint_confusion::RULE,
    &missing_label::RULE,
    &unknown_topology_key::RULE,
    &ineffective_exclusion::RULE,
    &selector_matches_nothing::RULE,
    &toleration_mismatch::RULE,
    &suspicious_quantity::RULE,
    &unsupported_field::RULE,
    &replicas_reset::RULE,
    &surviving_field::RULE,
    &unknown_field_owner::RULE,
    &update_held::RULE,
    &duplicate_key::RULE,
    &affinity_annotation::RULE,
    &rule_not_passed_on::RULE,
    &inactive_queue::RULE,
    &unread_field::RULE,
    &unread_value::RULE,
    &unmatched_path::RULE,
    &unused_suppression::RULE,
    &node_affinity_does_not_spread::RULE,
    &toleration_without_affinity::RULE,
    &spread_counts_old_revision::RULE,
    &read_write_once_rollout::RULE,
    &budget_holds_drain::RULE,
    &budget_allows_no_eviction::RULE,
    &budget_selects_no_pod::RULE,
    &overlapping_budgets::RULE,
    &quota_nearly_used::RULE,
    &narrow_required_rule::RULE,
    &drifted_pod::RULE,
    &cannot_start_again::RULE,
    &spread_over_one_domain::RULE,
    &replicas_not_spread::RULE,
    &deprecated_label::RULE,
    &tolerates_everything::RULE,
    &mixed_platform_nodes::RULE,
];
