//! Remembers what the last few pods came to, for the pods that are like them while nothing changes.

use std::sync::Arc;

use crate::admission::Pod;
use crate::scheduler::{Cluster, is_refused_alike};

/// Each is compared with every pod that is asked about.
const MOST_ENTRIES: usize = 8;

#[derive(Clone)]
pub(super) struct Memo<T> {
    revision: u64,
    entries: Vec<(Arc<Pod>, T)>,
}

impl<T> Memo<T> {
    pub fn new() -> Memo<T> {
        Memo { revision: 0, entries: Vec::new() }
    }

    pub fn recall(&self, pod: &Arc<Pod>, cluster: &Cluster) -> Option<&T> {
        let mut current = self.entries.iter().rev().filter(|_| self.revision == cluster.revision());
        current.find(|(other, _)| is_refused_alike(other, pod, cluster)).map(|(_, value)| value)
    }

    pub fn remember(&mut self, pod: &Arc<Pod>, cluster: &Cluster, value: T) {
        if std::mem::replace(&mut self.revision, cluster.revision()) != self.revision {
            self.entries.clear();
        }
        if self.entries.len() == MOST_ENTRIES {
            self.entries.remove(0);
        }
        self.entries.push((pod.clone(), value));
    }
}
