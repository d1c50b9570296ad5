//! What most rules need.

pub use itertools::Itertools;

pub use crate::admission::Pod;
pub use crate::explanation::{Mark, text};
pub use crate::model::Controller;
pub use crate::rules::analysis::Case;
pub use crate::rules::obstacles::{downgrade, with_obstacle, with_refusal};
pub(in crate::rules) use crate::rules::rule::Check;
pub use crate::rules::{Alteration, Category, Example, Finding, Proposal, Rule, Severity};
pub use crate::simulation::{Obstacle, Origin, Outcome};
