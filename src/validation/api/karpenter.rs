//! What a NodePool says of its nodes' taints and labels. Its definition refuses the same slips.

use super::metadata::METADATA;
use super::taints::TAINT;
use crate::validation::schema::Schema;
use crate::validation::schema::Type::{Any, Choice, List, Object};

pub const GROUP: &str = "karpenter.sh/";

pub static NODE_POOL: Schema =
    Schema::open("a NodePool", &[("metadata", Object(&METADATA)), ("spec", Object(&SPEC))]);

static SPEC: Schema = Schema::open(
    "a NodePool's spec",
    &[("template", Object(&TEMPLATE)), ("limits", Any), ("replicas", Any)],
);

static TEMPLATE: Schema =
    Schema::open("a NodePool's template", &[("metadata", Any), ("spec", Object(&NODE_CLAIM))]);

static NODE_CLAIM: Schema = Schema::open(
    "the spec of a NodePool's template",
    &[
        ("taints", List(&Object(&TAINT))),
        ("startupTaints", List(&Object(&TAINT))),
        ("requirements", List(&Object(&REQUIREMENT))),
        ("resources", Any),
    ],
);

static REQUIREMENT: Schema = Schema::open(
    "a NodePool's requirement",
    &[("operator", Choice(&["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]))],
);
