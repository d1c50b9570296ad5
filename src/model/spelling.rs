//! Finds the word that a misspelt one was meant to be.

use itertools::Itertools;

/// The candidate that `written` is most likely a slip for.
pub fn nearest<T: AsRef<str> + Ord>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    // In a short word, one other letter makes another word.
    let most_edits = match written.len() {
        ..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    let written = written.to_lowercase();
    // Two letters that changed places do not, unless they are all that it has.
    let is_swap = |word: &str| {
        let is_word = written.len() > 2 && written.chars().all(char::is_alphabetic);
        is_word && written.chars().sorted().eq(word.chars().sorted())
    };
    candidates
        .into_iter()
        .filter(|word| word.as_ref().len().abs_diff(written.len()) <= most_edits)
        .map(|word| (strsim::osa_distance(&written, &word.as_ref().to_lowercase()), word))
        .filter(|(edits, word)| *edits <= most_edits || (*edits == 1 && is_swap(word.as_ref())))
        .min()
        .map(|(_, word)| word)
}

/// Whether the two differ by at most one letter, added, lost, changed or moved, and in case.
pub fn is_within_one_slip(written: &str, word: &str) -> bool {
    written.len().abs_diff(word.len()) <= 1
        && strsim::osa_distance(&written.to_lowercase(), &word.to_lowercase()) <= 1
}
