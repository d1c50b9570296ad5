//! Single values and words, apart from any object.

pub mod names;
pub mod read;
pub mod spelling;
