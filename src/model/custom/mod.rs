//! Custom resources whose controllers make pods. Each kind is described by rows of paths, ours and
//! the user's alike.

mod argo;
mod containers;
mod generated;
mod group;
mod operators;
mod path;
mod read;
mod row;
mod spark;
mod volcano;

pub use path::{FieldPath, descend};
pub use read::{CustomResource, Embedded, embedded_parts, placing_paths, read_paths};
pub use row::{CustomKind, ROW_KEYS, rows_for};
