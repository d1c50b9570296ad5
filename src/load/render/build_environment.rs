//! The variables that Argo CD fills in within an Application's source.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\$(?:\$|(\w+)|\{(\w+)\})").expect("the pattern is valid"));

#[derive(Clone, Debug)]
pub struct BuildEnvironment(pub Vec<(&'static str, String)>);

impl BuildEnvironment {
    /// Any other variable stays, and makes what depends on it unknown: it is the commit's, or is
    /// meant for a step that comes before Argo CD.
    pub fn expand(&self, text: &str) -> String {
        let value_of = |found: &Captures<'_>| {
            let Some(name) = found.get(1).or(found.get(2)) else { return "$".to_owned() };
            let known = self.0.iter().find(|(known, _)| *known == name.as_str());
            known.map_or(found[0].to_owned(), |(_, value)| value.clone())
        };
        VARIABLE.replace_all(text, value_of).into_owned()
    }
}
