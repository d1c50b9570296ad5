//! A whole run as one call: from settings and a source of files to findings, explanations or edits.

mod check;
mod error;
mod explain;
mod fix;
mod settings;

pub use check::{Checked, check};
pub use error::Error;
pub use explain::{Company, Explained, Selection, explain};
pub use fix::{EditedFile, Plan, Risk, plan_fixes};
pub use settings::{BaselineUse, Settings};
