//! Finds a rule by its id.

use super::catalogue::RULES;
use super::rule::Rule;
use crate::explanation::spelling;

pub fn find_rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.id == id)
}

/// What to tell someone who wrote an id that no rule has.
pub fn unknown_rule_hint(id: &str) -> String {
    let near = spelling::nearest(id, RULES.iter().map(|rule| rule.id));
    near.map_or("`schedlint rules` lists them".into(), |near| format!("did you mean {near}?"))
}
