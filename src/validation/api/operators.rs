//! The settings that operators have beside a pod's own fields. `operators.yaml` says where.

use crate::validation::schema::{Schema, Type};
use crate::validation::values::names::NameFormat;

pub static SETTINGS: Schema = Schema::open(
    "an operator's settings",
    &[
        ("enablePodAntiAffinity", Type::Bool),
        // CloudNativePG's webhook refuses any other word.
        ("podAntiAffinityType", Type::Choice(&["preferred", "required"])),
        ("topologyKey", Type::Text(NameFormat::LabelKey)),
    ],
);
