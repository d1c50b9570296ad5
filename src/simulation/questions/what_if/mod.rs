//! Changes the nodes of a settled cluster, and sees who is displaced and who cannot come back.

mod change;
mod impact;
mod rescheduling;
mod scenario;

pub use change::NodeChange;
pub use impact::Impact;
pub use scenario::{Scenario, play};
