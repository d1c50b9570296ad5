//! How much would have to change, from a slip of the pen to a different machine.

pub const SLIP: u32 = 1;
pub const PASSING: u32 = 2;
pub const CROWDED: u32 = 3;
pub const INTENDED: u32 = 4;
pub const UNRELATED: u32 = 5;
pub const HARDWARE: u32 = 7;
