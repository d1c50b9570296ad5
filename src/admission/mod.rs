//! Turns manifests into the pods that controllers and the API server would make of them.

mod blueprint;
mod chain;
mod classes;
mod defaulting;
mod denial;
mod devices;
mod doubt;
mod injection;
mod late_faults;
mod limit_ranger;
mod pod;
mod profile;
mod quota;
mod requests;
#[cfg(test)]
mod tests;

pub use blueprint::Blueprint;
pub use chain::{Admission, OptionalPlugins};
pub use denial::Denial;
pub use devices::DeviceUse;
pub use doubt::{DeviceDoubt, Doubt};
pub use injection::with_seen_containers;
pub use pod::{ClaimUse, Pod};
pub use quota::{Charge, QuotaLedger};
pub use requests::{Requests, amount_of, quantity_of};
