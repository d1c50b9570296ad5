//! What keeps something from being done, and what the user can do about it.

use std::borrow::Cow;
use std::fmt;

/// The two are kept apart, since reports say once the advice that several hindrances share.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hindrance {
    pub why: Cow<'static, str>,
    pub advice: Option<Cow<'static, str>>,
}

impl Hindrance {
    pub fn new(
        why: impl Into<Cow<'static, str>>,
        advice: impl Into<Cow<'static, str>>,
    ) -> Hindrance {
        Hindrance { why: why.into(), advice: Some(advice.into()) }
    }

    /// As `new`, for a constant.
    pub const fn fixed(why: &'static str, advice: &'static str) -> Hindrance {
        Hindrance { why: Cow::Borrowed(why), advice: Some(Cow::Borrowed(advice)) }
    }

    pub fn without_advice(why: impl Into<Cow<'static, str>>) -> Hindrance {
        Hindrance { why: why.into(), advice: None }
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.advice {
            Some(advice) => write!(formatter, "{}; {advice}", self.why),
            None => formatter.write_str(&self.why),
        }
    }
}
