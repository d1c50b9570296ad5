//! Turns trees into typed Kubernetes objects that remember where each value was written.

mod quantity;

pub use quantity::Quantity;
