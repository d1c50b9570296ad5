//! Explains real fields that are written in the wrong place, and moves them.

use itertools::Itertools;

use super::field_location::Home;
use crate::validation::cursor::Cursor;
use crate::validation::defects::{Certainty, Defect, DefectKind, DefectSink, below, code, listed};
use crate::yaml::edit::{PathStep, TreeEdit};
use crate::yaml::syntax::MapEntry;

pub const REFUSAL: &str =
    "As written, kubectl's strict validation refuses it, and other clients drop it silently";

/// A key, and the equally likely places where it belongs.
pub struct Misplaced<'a> {
    pub entry: MapEntry<'a>,
    /// Never empty.
    pub homes: Vec<Home<'a>>,
}

impl<'a> Misplaced<'a> {
    pub fn home(&self) -> &Home<'a> {
        &self.homes[0]
    }

    /// Whether there is just one place to move it to, and that is free.
    fn is_movable(&self) -> bool {
        self.homes.len() == 1 && self.home().occupant().is_none() && !self.home().is_one_of_many
    }
}

/// Reports keys that all belong under one parent as one defect.
pub fn report<'a>(sink: &mut DefectSink<'a>, at: &Cursor<'a>, group: &[Misplaced<'a>]) {
    let first = &group[0];
    let here = at.path();
    let home = first.home();
    let names = listed(group.iter().map(|field| field.entry.name()), "and");
    let (belongs, them) = if group.len() == 1 { ("belongs", "it") } else { ("belong", "them") };

    // Paths inside affinity are long, and there the nearest keys say enough.
    let is_local =
        home.parent.starts_with(&here) && here.contains(&PathStep::Key("affinity".to_owned()));
    let from = if is_local { here.len() - 1 } else { 0 };
    let place = first.homes.iter().map(|home| describe(&home.parent, from)).join(" or ");
    let message = format!("{names} {belongs} {place}, not {}", describe(&here, from));
    let kind =
        if lacks_wrapper(home, &here) { DefectKind::WrongType } else { DefectKind::MisplacedField };
    let mut defect = Defect::new(kind, first.entry.key.span(), "not a field here", message);
    for other in &group[1..] {
        defect = defect.related(other.entry.key.span(), "nor is this");
    }

    let advice = if home.is_one_of_many {
        format!("move {them} into the item meant, such as the one {place}")
    } else if let Some(occupant) = group.iter().find_map(|field| field.home().occupant()) {
        defect = defect.related(occupant.key.span(), "already set here");
        format!("merge {them} with the {} that is already {place}", code(occupant.name()))
    } else if home.field != first.entry.name() {
        format!("write {} {place}", code(home.field))
    } else {
        format!("move {them} {}", place.replace("at the top", "to the top"))
    };
    defect.help = format!("{advice}. {REFUSAL}");

    if group.iter().all(Misplaced::is_movable) {
        let to_home = |field: &Misplaced<'a>| TreeEdit::Move {
            from: below(&here, field.entry.name()),
            to: field.home().path(),
        };
        let moves = group.iter().map(to_home).collect_vec();
        let certainty = Certainty::certain_if(group.iter().all(|field| field.home().is_certain));
        defect.repair = sink.repair(format!("move {names} {place}"), certainty, &moves);
    }

    // No key on the way to a home is to be reported as missing as well.
    for step in group.iter().flat_map(|field| &field.homes).flat_map(Home::path) {
        if let PathStep::Key(key) = step {
            sink.expect(&key);
        }
    }
    sink.report(defect);
}

/// Whether a preferred rule is written like a required one, without the key that wraps its term.
fn lacks_wrapper(home: &Home<'_>, here: &[PathStep]) -> bool {
    let Some(PathStep::Key(key)) = home.parent.get(here.len()) else { return false };
    !home.siblings.is_set() && (key == "podAffinityTerm" || key == "preference")
}

/// "under `spec.containers[0]`", leaving out the steps before `from`, and all but the end of a long
/// path.
pub fn describe(path: &[PathStep], from: usize) -> String {
    const LONGEST: usize = 60;
    let spell = |steps: &[PathStep]| {
        let step = |step: &PathStep| match step {
            PathStep::Key(key) => format!(".{key}"),
            PathStep::Index(index) => format!("[{index}]"),
        };
        steps.iter().map(step).join("").trim_start_matches('.').to_owned()
    };
    let is_key = |&start: &usize| matches!(path[start], PathStep::Key(_));
    let Some(first) = (0..path.len()).filter(is_key).take_while(|&start| start <= from).last()
    else {
        return "at the top level".to_owned();
    };
    let tails = (first..path.len()).filter(is_key).map(|start| spell(&path[start..]));
    format!("under `{}`", tails.find_or_last(|tail| tail.len() <= LONGEST).unwrap_or_default())
}
