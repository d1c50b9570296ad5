//! What helm and kustomize printed, kept on disk for later runs.
//!
//! Output may hold a secret anywhere: in a Secret, an argument, a ConfigMap or an error. So each
//! entry is encrypted with a key that comes from all that went into the render, and is stored
//! nowhere. Only someone who could render it again can read it. Decrypting also detects damage.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use aes_gcm_siv::aead::Aead;
use aes_gcm_siv::{Aes256GcmSiv, KeyInit, Nonce};
use itertools::Itertools;
use sha2::{Digest as _, Sha256};

use super::cache::Cache;
use crate::system::{Argument, Job, JobError, PrivateFile, PrivateFolder, System};

const MOST_BYTES: u64 = 512 << 20;
/// A smaller entry counts as this much, which bounds their number too.
const LEAST_ENTRY_BYTES: u64 = 32 << 10;
/// Another release may run the programs in another way.
const RELEASE: &str = env!("CARGO_PKG_VERSION");
const PRINTED: &str = "printed\n";
const REFUSED: &str = "refused\n";
/// What Go programs say when the machine is at fault, so that the next try may succeed.
const MACHINE_FAULTS: [&str; 8] = [
    "cannot allocate memory",
    "failed to create new OS thread",
    "input/output error",
    "no space left on device",
    "out of memory",
    "permission denied",
    "resource temporarily unavailable",
    "too many open files",
];

pub type ProgramOutput = Result<Arc<str>, JobError>;

/// Of a job's program, arguments and files. It is as secret as they are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct JobDigest([u8; 32]);

impl JobDigest {
    pub fn of(job: &Job) -> JobDigest {
        let mut fields: Vec<&[u8]> = vec![job.program.name().as_bytes()];
        for argument in &job.arguments {
            match argument {
                Argument::Text(text) => fields.extend([b"text", text.as_bytes()]),
                Argument::Staged(path) => {
                    fields.extend([b"staged", path.as_os_str().as_encoded_bytes()])
                }
                Argument::Joined(text, path) => {
                    fields.extend([b"joined", text.as_bytes(), path.as_os_str().as_encoded_bytes()])
                }
            }
        }
        for (path, content) in &job.files {
            fields.extend([b"file", path.as_os_str().as_encoded_bytes(), content]);
        }
        JobDigest(digest_of(&fields))
    }

    fn derive(&self, purpose: &str, version: &str) -> [u8; 32] {
        digest_of(&[purpose.as_bytes(), RELEASE.as_bytes(), version.as_bytes(), &self.0])
    }

    fn file_name(&self, version: &str) -> String {
        format!("{:02x}", self.derive("name", version).iter().format(""))
    }

    /// A key serves one entry, and this mode is safe with a repeated nonce. So none is needed.
    fn cipher(&self, version: &str) -> Aes256GcmSiv {
        Aes256GcmSiv::new(&self.derive("key", version).into())
    }
}

/// The lengths keep one field from running into the next.
fn digest_of(fields: &[&[u8]]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    hasher.finalize().into()
}

pub struct RenderCache {
    folder: Box<dyn PrivateFolder>,
    most_bytes: u64,
    /// How much may be written before the folder is measured again.
    room: Mutex<u64>,
}

impl RenderCache {
    pub fn open(cache: &Cache, system: &dyn System) -> io::Result<RenderCache> {
        let folder = system.private_folder(&cache.renders())?;
        Ok(RenderCache { folder, most_bytes: MOST_BYTES, room: Mutex::new(0) })
    }

    pub fn exists(cache: &Cache, system: &dyn System) -> bool {
        system.is_folder(&cache.renders())
    }

    /// `version` is that of the job's program. An entry that is damaged counts as missing.
    pub fn find(&self, job: JobDigest, version: &str) -> Option<ProgramOutput> {
        let encrypted = self.folder.read(&job.file_name(version)).ok()?;
        let bytes = job.cipher(version).decrypt(&Nonce::default(), &*encrypted).ok()?;
        let entry = str::from_utf8(&bytes).ok()?;
        match entry.strip_prefix(PRINTED) {
            Some(text) => Some(Ok(text.into())),
            None => Some(Err(JobError::Refused(entry.strip_prefix(REFUSED)?.into()))),
        }
    }

    /// Leaves out what need not happen again.
    pub fn store(&self, job: JobDigest, version: &str, output: &ProgramOutput) -> io::Result<()> {
        let entry = match output {
            Ok(text) => [PRINTED, text].concat(),
            Err(JobError::Refused(said)) if is_repeatable(output) => [REFUSED, said].concat(),
            Err(_) => return Ok(()),
        };
        let encrypted = job.cipher(version).encrypt(&Nonce::default(), entry.as_bytes());
        let encrypted = encrypted.map_err(io::Error::other)?;
        self.make_room(encrypted.len() as u64)?;
        self.folder.write(&job.file_name(version), &encrypted)
    }

    /// Removes the entries that were used longest ago.
    fn make_room(&self, len: u64) -> io::Result<()> {
        let needed = len.max(LEAST_ENTRY_BYTES);
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        if *room < needed {
            // Room for many at a time spares a listing for each.
            let wanted = needed.max(self.most_bytes / 8);
            let mut files = self.folder.files()?;
            files.retain(is_entry);
            files.sort_by_key(|file| file.last_used);
            let mut total = wanted;
            for file in files.iter().rev() {
                total += file.len.max(LEAST_ENTRY_BYTES);
                if total > self.most_bytes {
                    // Another run may have been quicker.
                    _ = self.folder.remove(&file.name);
                }
            }
            *room = wanted;
        }
        *room -= needed;
        Ok(())
    }
}

/// Whether the same job would give the same again.
pub fn is_repeatable(output: &ProgramOutput) -> bool {
    match output {
        Ok(_) => true,
        Err(JobError::Refused(said)) => !MACHINE_FAULTS.iter().any(|fault| said.contains(fault)),
        Err(JobError::Interrupted(_)) => false,
    }
}

/// Whole, or left by a run that was killed. Any other file is not ours to remove.
fn is_entry(file: &PrivateFile) -> bool {
    let stem = file.name.split('.').next().unwrap_or_default();
    stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::{Duration, SystemTime};

    use super::*;
    use crate::system::{ExternalProgram, Hindrance, OsSystem};

    fn cache_in(folder: &tempfile::TempDir) -> RenderCache {
        let system = OsSystem::new(folder.path(), [], Vec::new()).unwrap();
        RenderCache::open(&Cache { folder: folder.path().into() }, &system).unwrap()
    }

    fn job(arguments: &[&str], files: &[(&str, &str)]) -> JobDigest {
        JobDigest::of(&Job {
            program: ExternalProgram::Helm,
            arguments: arguments.iter().map(|&text| Argument::Text(text.into())).collect(),
            files: files.iter().map(|(path, text)| (path.into(), text.as_bytes().into())).collect(),
        })
    }

    #[test]
    fn jobs_that_split_the_same_bytes_differently_differ() {
        let jobs = [
            job(&["ab"], &[]),
            job(&["a", "b"], &[]),
            job(&[], &[("a", "b")]),
            job(&[], &[("ab", "")]),
            job(&[], &[("a/b", "")]),
        ];
        assert!(jobs.iter().all_unique());
    }

    #[test]
    fn only_what_would_happen_again_is_stored() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(&folder);
        for (error, is_stored) in [
            (JobError::Refused("a value is required".into()), true),
            (JobError::Refused("open values.yaml: too many open files".into()), false),
            (JobError::Interrupted(Hindrance::without_advice("stopped after 30 seconds")), false),
        ] {
            let job = job(&[&format!("{error:?}")], &[]);
            cache.store(job, "v1", &Err(error)).unwrap();
            assert_eq!(cache.find(job, "v1").is_some(), is_stored);
        }
    }

    #[test]
    fn what_was_used_longest_ago_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let cache = RenderCache { most_bytes: 4 * LEAST_ENTRY_BYTES, ..cache_in(&folder) };
        let path = |name: &str| folder.path().join("renders").join(name);
        let numbered = |number: u64| job(&[&number.to_string()], &[]);
        let left_by_kill = format!("{}.x1y2z3", numbered(99).file_name("v1"));
        for name in ["notes.txt", &left_by_kill] {
            File::create(path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }

        for number in 0..10 {
            cache.store(numbered(number), "v1", &Ok("text".into())).unwrap();
            let file = File::options().write(true).open(path(&numbered(number).file_name("v1")));
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(number + 1);
            file.unwrap().set_modified(time).unwrap();
            cache.find(numbered(0), "v1").unwrap().unwrap();
        }
        let kept = (0..10).filter(|&number| cache.find(numbered(number), "v1").is_some());
        assert_eq!(kept.collect_vec(), [0, 7, 8, 9]);
        assert!(!fs::exists(path(&left_by_kill)).unwrap());
        assert!(fs::exists(path("notes.txt")).unwrap());
    }
}
