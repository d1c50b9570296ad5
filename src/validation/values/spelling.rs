//! Guesses which known word a user meant.

/// Names from this length up may have two wrong letters rather than one.
const LONG_NAME: usize = 8;
const MOST_SLIPS: usize = 2;

/// Which letters a word has and how many, for ruling out a resemblance in a few instructions.
#[derive(Clone, Copy)]
pub struct Letters {
    /// One bit for each letter of the alphabet.
    set: u32,
    count: usize,
}

impl Letters {
    pub fn of(word: &str) -> Letters {
        let letters = || word.bytes().filter(u8::is_ascii_alphabetic);
        let set = letters().fold(0, |set, letter| set | 1 << (letter.to_ascii_lowercase() - b'a'));
        Letters { set, count: letters().count() }
    }

    /// False only if neither `same_letters` nor `near` could pair the two words.
    pub fn may_resemble(self, other: Letters) -> bool {
        let missing =
            (self.set & !other.set).count_ones().max((other.set & !self.set).count_ones());
        self.count.abs_diff(other.count) <= MOST_SLIPS && missing as usize <= MOST_SLIPS
    }
}

/// The candidate that differs from `word` only in case, `-`, `_` and spaces.
pub fn same_letters<'c>(
    word: &str,
    mut candidates: impl Iterator<Item = &'c str>,
) -> Option<&'c str> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes()
            .filter(|byte| !matches!(byte, b'-' | b'_' | b' '))
            .map(|byte| byte.to_ascii_lowercase())
    }
    candidates.find(|candidate| letters(candidate).eq(letters(word)))
}

/// The candidate that is a typing slip away from `word`.
pub fn near<'c>(word: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    let distance = |candidate: &'c str| {
        let allowed = if candidate.len() < LONG_NAME { 1 } else { MOST_SLIPS };
        if candidate.len().abs_diff(word.len()) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&word.to_lowercase(), &candidate.to_lowercase());
        (distance <= allowed).then_some((distance, candidate))
    };
    candidates.filter_map(distance).min().map(|(_, candidate)| candidate)
}

/// The candidate that `word` is, is another way to write, or is a slip away from.
pub fn meant_by<'c>(
    word: &str,
    candidates: impl Iterator<Item = &'c str> + Clone,
) -> Option<&'c str> {
    same_letters(word, candidates.clone()).or_else(|| near(word, candidates))
}

/// The candidate that `word` resembles most, for when it is certain to be wrong.
pub fn resembling<'c>(
    word: &str,
    candidates: impl Iterator<Item = &'c str> + Clone,
) -> Option<&'c str> {
    const LEAST_SIMILARITY: f64 = 0.7;
    const SHORTEST_STEM: usize = 4;
    if let Some(candidate) = near(word, candidates.clone()) {
        return Some(candidate);
    }

    let lower = word.to_lowercase();
    let scored = |candidate: &'c str| {
        let known = candidate.to_lowercase();
        let shares_stem = lower.len().min(known.len()) >= SHORTEST_STEM
            && (known.starts_with(&lower) || lower.starts_with(&known));
        let similarity = strsim::normalized_damerau_levenshtein(&lower, &known);
        (shares_stem || similarity >= LEAST_SIMILARITY).then_some((similarity, candidate))
    };
    let (_, candidate) =
        candidates.filter_map(scored).max_by(|(one, _), (other, _)| one.total_cmp(other))?;
    Some(candidate)
}
