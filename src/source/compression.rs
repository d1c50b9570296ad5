//! Expands gzip, up to a limit.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

pub(super) const GZIP_MARK: &[u8] = b"\x1f\x8b\x08";
/// The most that one gzip stream, or all the files read from one archive, may come to.
pub const MOST_EXPANDED_BYTES: u64 = 8 << 30;
/// Dumps shrink by 10 to 100 times. Only a run of one byte nears deflate's limit of 1,032.
const HIGHEST_RATIO: u64 = 500;
/// What is smaller than this is harmless, however well it was packed.
const ALWAYS_EXPANDED_BYTES: u64 = 64 << 20;

pub fn past_limit(what: &str) -> io::Error {
    io::Error::other(format!(
        "it is past schedlint's limit, since {what}. If you trust it, unpack it and name the result"
    ))
}

struct Counted<R> {
    reader: R,
    bytes: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&read| self.bytes += read as u64)
    }
}

pub(super) struct Gunzip<R>(Counted<MultiGzDecoder<Counted<R>>>);

impl<R: Read> Gunzip<R> {
    pub fn new(reader: R) -> Gunzip<R> {
        Gunzip(Counted { reader: MultiGzDecoder::new(Counted { reader, bytes: 0 }), bytes: 0 })
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |cause| io::Error::other(format!("its gzip data is cut off or damaged ({cause}). Copy it again"));
        let read = self.0.read(buffer).map_err(damaged)?;
        let (expanded, packed) = (self.0.bytes, self.0.reader.get_ref().bytes);
        if expanded > MOST_EXPANDED_BYTES {
            return Err(past_limit(&format!("it expands to more than {} GiB", MOST_EXPANDED_BYTES >> 30)));
        }
        if expanded > ALWAYS_EXPANDED_BYTES && expanded / HIGHEST_RATIO > packed {
            return Err(past_limit(&format!("it expands to more than {HIGHEST_RATIO} times its size")));
        }
        Ok(read)
    }
}
