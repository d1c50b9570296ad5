//! The encodings that manifests are saved in, and the way to UTF-8 and back.

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";
const LEADING_SURROGATES: std::ops::Range<u16> = 0xD800..0xDC00;
/// Never part of valid UTF-8, so that broken UTF-16 is reported by whoever reads the text.
const INVALID_BYTE: u8 = 0xFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The bytes of a file in this encoding, byte order mark included.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark().to_vec();
        match self {
            Encoding::Utf8 | Encoding::Utf8Bom => bytes.extend(text.as_bytes()),
            Encoding::Utf16Le => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Encoding::Utf16Be => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        }
        bytes
    }

    pub(super) fn detect(start: &[u8]) -> Encoding {
        let marked = [Encoding::Utf8Bom, Encoding::Utf16Le, Encoding::Utf16Be];
        marked.into_iter().find(|encoding| start.starts_with(encoding.mark())).unwrap_or(Encoding::Utf8)
    }

    pub(super) fn mark(self) -> &'static [u8] {
        match self {
            Encoding::Utf8 => b"",
            Encoding::Utf8Bom => UTF8_MARK,
            Encoding::Utf16Le => b"\xFF\xFE",
            Encoding::Utf16Be => b"\xFE\xFF",
        }
    }

    pub(super) fn is_utf16(self) -> bool {
        matches!(self, Encoding::Utf16Le | Encoding::Utf16Be)
    }

    /// Moves UTF-16 from `raw` to `text` as UTF-8. A character that is still incomplete stays behind, unless `is_last`.
    pub(super) fn decode_utf16(self, raw: &mut Vec<u8>, is_last: bool, text: &mut Vec<u8>) {
        let unit = if self == Encoding::Utf16Le { u16::from_le_bytes } else { u16::from_be_bytes };
        let mut pairs = raw.as_chunks().0;
        if let [complete @ .., last] = pairs
            && !is_last
            && LEADING_SURROGATES.contains(&unit(*last))
        {
            pairs = complete;
        }
        for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
            match character {
                Ok(character) if character.is_ascii() => text.push(character as u8),
                Ok(character) => text.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(_) => text.push(INVALID_BYTE),
            }
        }
        raw.drain(..size_of_val(pairs));
        if is_last && raw.pop().is_some() {
            text.push(INVALID_BYTE);
        }
    }
}
