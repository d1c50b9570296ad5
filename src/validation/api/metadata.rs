//! What every object has.

use crate::validation::schema::{Schema, Type};

pub static METADATA: Schema = Schema::open("`metadata`", &[("labels", Type::Labels)]);
