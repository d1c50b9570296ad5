//! Explains what does not fit the schema, one kind of mistake to a file, and works out the repair.

pub mod duplicates;
pub mod field_location;
pub mod hints;
pub mod invalid_value;
mod misplaced_fields;
mod negation;
pub mod no_containers;
mod node_anti_affinity;
pub mod removed_api;
pub mod unknown_fields;
pub mod unread_fields;
pub mod wrong_type;
