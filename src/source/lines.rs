//! Remembers the line and column at regular offsets, so that any other offset is a short read away.

const STRIDE: u64 = 4096;

/// Counted from zero, with columns in characters.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub fn after(self, bytes: &[u8]) -> Position {
        match memchr::memrchr(b'\n', bytes) {
            None => Position { line: self.line, column: self.column + characters(bytes) },
            Some(last) => Position {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u64,
                column: characters(&bytes[last + 1..]),
            },
        }
    }
}

fn characters(bytes: &[u8]) -> u64 {
    // Compact JSON is one line, so all of a dump may come through here.
    if bytes.is_ascii() {
        return bytes.len() as u64;
    }
    bytes.iter().filter(|&&byte| starts_character(byte)).count() as u64
}

pub(super) fn starts_character(byte: u8) -> bool {
    byte & 0b1100_0000 != 0b1000_0000
}

#[derive(Default)]
pub(super) struct LineIndex {
    /// The position at the start of each stride.
    checkpoints: Vec<Position>,
    end: Position,
    len: u64,
}

impl LineIndex {
    pub fn extend(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let used = self.len % STRIDE;
            if used == 0 {
                self.checkpoints.push(self.end);
            }
            let (stride, rest) = bytes.split_at(bytes.len().min((STRIDE - used) as usize));
            self.end = self.end.after(stride);
            self.len += stride.len() as u64;
            bytes = rest;
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The nearest known position at or before `offset`, and its own offset.
    pub fn checkpoint(&self, offset: u64) -> (u64, Position) {
        let stride = offset / STRIDE;
        self.checkpoints
            .get(stride as usize)
            .map_or((self.len, self.end), |&position| (stride * STRIDE, position))
    }
}
