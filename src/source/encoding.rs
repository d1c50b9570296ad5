//! The encodings that manifests are saved in, which an edit must keep.

use std::borrow::Cow;

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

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

    pub(super) fn of_mark(start: &[u8]) -> Encoding {
        let marked = [Encoding::Utf8Bom, Encoding::Utf16Le, Encoding::Utf16Be];
        marked
            .into_iter()
            .find(|encoding| start.starts_with(encoding.mark()))
            .unwrap_or(Encoding::Utf8)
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
}

/// Each byte that is not UTF-8 becomes a question mark. kubectl reads past such bytes too, and
/// this keeps offsets true.
pub fn to_text(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        bytes
            .utf8_chunks()
            .flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]])
            .collect()
    })
}
