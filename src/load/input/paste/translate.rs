//! Tells a paste from other text, and what each of its blocks describes.

use super::blocks::{Block, blocks, is_caption, starts_object};
use super::draft::{Draft, Translation};
use super::outline::{Line, Section, lines};
use super::{messages, node, pod, storage};

/// For a file that nobody named. Notes may quote a description, but do not start with one.
pub fn starts_with_description(text: &str) -> bool {
    const MOST_CAPTIONS: usize = 8;
    let head: String = text.split_inclusive('\n').take(MOST_CAPTIONS).collect();
    let lines = lines(&head);
    // Every file of a folder comes through here, and captions are slow to tell.
    if !lines.windows(2).any(starts_object) {
        return false;
    }
    let captions = lines.iter().take_while(|&&line| is_caption(line)).count();
    starts_object(&lines[captions..])
}

/// Whether a description comes before any manifest. Either may quote the other.
pub fn holds_description(text: &str) -> bool {
    if !text.contains("Name:") {
        return false;
    }
    let is_manifest = |line: &Line<'_>| {
        matches!(line.key().trim_matches(['"', '{', '-', ' ']), "apiVersion" | "kind")
    };
    let lines = lines(text);
    let mut pairs = lines.windows(2).take_while(|pair| !is_manifest(&pair[0]));
    pairs.any(starts_object)
}

/// Whether it holds a message, or the end of a pod's description.
pub fn holds_part(text: &str) -> bool {
    messages::has_message(text) || text.contains("Node-Selectors:") || text.contains("Events:\n")
}

pub fn translate(text: &str) -> Translation {
    // Web pages keep their layout with non-breaking spaces.
    let text = messages::unwrap(&text.replace('\u{a0}', " "));
    let mut translation = Translation::default();
    for object in blocks(&lines(&text)).iter().flat_map(objects) {
        translation.add(&object);
    }
    translation
}

/// A node, a claim or a volume that is cut off early is left out, or pods would be refused for what
/// it seems to lack.
fn objects(block: &Block<'_>) -> Vec<Draft> {
    let section = Section::of(&block.lines);
    if block.name_indent.is_none() {
        if pod::is_tail_of_pending(&section) {
            return pod::objects(&section);
        }
        let is_scheduled = |line: &Line<'_>| line.text.contains("Successfully assigned");
        if section.items("Events").iter().any(is_scheduled) {
            return Vec::new();
        }
        return messages::objects(&block.lines);
    }

    if section.has("Roles") && section.has("Taints") {
        node::objects(&section)
    } else if section.has("Namespace") && section.has("Node") && !section.has("API Version") {
        pod::objects(&section)
    } else if section.has("Volume") && section.has("Access Modes") {
        storage::claim_objects(&section)
    } else if section.has("Reclaim Policy") && section.has("Source") {
        vec![storage::volume(&section)]
    } else {
        Vec::new()
    }
}
