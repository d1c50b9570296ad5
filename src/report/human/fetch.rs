//! What `fetch` is doing, and what came of it.

use itertools::Itertools;

use crate::explanation::text::count;
use crate::load::fetch::FetchProgress;
use crate::session::Fetched;

pub fn fetch_progress(progress: &FetchProgress<'_>) -> String {
    let FetchProgress { done, total, remote, resolved } = *progress;
    let outcome = match resolved {
        None => ": not fetched".into(),
        Some(_) if remote.wanted.is_exact() => String::new(),
        Some(resolved) => format!(" is {resolved}"),
    };
    format!("[{done}/{total}] {remote}{outcome}")
}

pub fn fetch_failures(fetched: &Fetched) -> String {
    let mut lines = fetched.result.failed.iter().map(|(remote, failure)| {
        let severity = if failure.is_our_limit() { "warning" } else { "error" };
        // One source is one line, whatever its address holds.
        format!("{severity}: cannot fetch {remote}: {failure}").split_whitespace().join(" ")
    });
    lines.join("\n")
}

pub fn fetch_summary(fetched: &Fetched) -> String {
    let result = &fetched.result;
    let mut parts = vec![format!("fetched {}", count(result.fetched.len(), "source"))];
    if !result.cached.is_empty() {
        parts.push(format!("{} already in the cache", result.cached.len()));
    }
    if !result.failed.is_empty() {
        parts.push(format!("{} not fetched", result.failed.len()));
    }
    let written = fetched.written.as_ref().map(|lock| format!("; wrote {lock}: commit it"));
    format!("{}{}\n", parts.join(", "), written.unwrap_or_default())
}
