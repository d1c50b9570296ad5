//! The document of `schedlint explain`.

use itertools::Itertools;
use serde_json::Value;

use super::fixes::fixes;
use super::{VERSION, object, rejections, strings, verdict};
use crate::report::doubts;
use crate::rules::Fix;
use crate::simulation::{Account, NodeAccount};
use crate::source::Sources;

pub fn explain(accounts: &[Account], checked: &[Vec<Fix>], sources: &Sources) -> Value {
    let subjects = accounts.iter().zip(checked).map(|(account, checked)| {
        object([
            ("id", account.id.to_string().into()),
            ("verdict", verdict(account.verdict)),
            ("scheduler_message", account.scheduler_message().into()),
            (
                "unknown",
                (!account.doubts.is_empty())
                    .then(|| strings(account.doubts.iter().map(doubts::describe).unique()))
                    .into(),
            ),
            ("refused", account.denial.as_ref().map(|denial| denial.message.as_str()).into()),
            ("runs_on", account.runs_on.map(|node| node.as_str()).into()),
            ("preempts_on", account.preempts_on.map(|node| node.as_str()).into()),
            ("nodes", account.nodes.iter().map(|each| node(each, sources)).collect()),
            ("fixes", fixes(sources, checked)),
        ])
    });
    object([("version", VERSION.into()), ("subjects", subjects.collect())])
}

fn node(account: &NodeAccount, sources: &Sources) -> Value {
    let scores = account
        .score
        .as_ref()
        .map(|score| score.parts.iter().map(|part| (part.plugin, part.weighted)).collect::<Value>());
    object([
        ("name", account.node.name().as_str().into()),
        ("feasible", account.reasons.is_empty().into()),
        ("rejections", rejections(sources, &account.reasons)),
        ("victims", (!account.victims.is_empty()).then(|| strings(&account.victims)).into()),
        ("scores", scores.into()),
    ])
}
