//! Dynamic resource allocation: the devices that drivers publish, and the claims on them.

mod catalogue;
mod claim;
mod slice;

pub use catalogue::{Catalogue, DeviceObject, Offer, Pool, Selection};
pub use claim::{Allocation, ClaimEntry, DeviceClass, Request, ResourceClaim, Wish};
pub use slice::{DeviceId, Reach};
