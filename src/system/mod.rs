//! All that lies outside the process: files, standard input, the environment and other programs.

mod hindrance;
mod interface;
mod job;
mod memory;
#[allow(clippy::disallowed_methods)]
mod os;
mod overlay;
mod paths;
#[cfg(test)]
pub mod testing;
mod walk;

pub use hindrance::Hindrance;
pub use interface::{
    ByteStream, FileIdentity, FileKind, FileStamp, FolderContents, Metadata, OpenFile, PrivateFile,
    PrivateFolder, ReadSeek, ScratchFolder, Spool, System,
};
pub use job::{Argument, Downloader, ExternalProgram, Job, JobError, KubectlOutput};
pub use memory::MemorySystem;
pub use os::{OsSystem, clean_up_on_signals};
pub use overlay::Overlay;
pub use walk::{Links, Walk, WalkError};
