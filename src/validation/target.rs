//! What an object is, as far as validation cares.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    Pod,
    Node,
    /// A built-in kind, and the path of its pod template from the root.
    Workload {
        kind: &'a str,
        template: &'a [String],
    },
    /// A custom resource, of which only the embedded pod template is checked.
    Custom {
        template: &'a [String],
    },
    /// Any other built-in kind.
    Other {
        kind: &'a str,
    },
}
