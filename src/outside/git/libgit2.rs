//! Process-wide libgit2 settings, and a repository handle that threads can share.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use git2::{Config, IndexEntry, IndexEntryExtendedFlag, ObjectType, Repository, opts};

use super::transport;

const OBJECT_CACHE_BYTES: isize = 16 << 20;
/// By default only trees under 4 KiB are cached, so a large folder would be parsed again for each of its files.
const LARGEST_CACHED_TREE: usize = 8 << 20;
const PACK_WINDOW_BYTES: usize = 4 << 20;
const MAPPED_PACK_BYTES: usize = 32 << 20;

#[derive(Clone)]
pub struct SharedRepository(Arc<Mutex<Repository>>);

impl SharedRepository {
    pub fn new(repository: Repository) -> Self {
        Self(Arc::new(Mutex::new(repository)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Repository> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for SharedRepository {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Repository")
    }
}

/// Must precede opening any repository.
pub fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        if let Err(error) = apply_settings() {
            tracing::warn!("cannot configure libgit2: {}", error.message());
        }
    });
}

/// Opens a store without the user's git configuration, which could rewrite a URL or alter a diff.
pub fn open_isolated(dir: &Path) -> Result<Repository, git2::Error> {
    let repository = Repository::open_bare(dir)?;
    repository.set_config(&Config::open(&dir.join("config"))?)?;
    Ok(repository)
}

fn apply_settings() -> Result<(), git2::Error> {
    // Fetched objects are hashed when their pack is indexed, and the rest are the user's own.
    opts::strict_hash_verification(false);
    // SAFETY: These calls change unsynchronised globals. Every use of libgit2 first waits for `configure`.
    unsafe {
        // In a container the checkout belongs to another user. Git's ownership check guards against hooks and
        // filters, and libgit2 runs neither.
        opts::set_verify_owner_validation(false)?;
        opts::set_extensions(&["partialclone"])?;
        opts::set_cache_max_size(OBJECT_CACHE_BYTES)?;
        opts::set_cache_object_limit(ObjectType::Tree, LARGEST_CACHED_TREE)?;
        opts::set_mwindow_size(PACK_WINDOW_BYTES)?;
        opts::set_mwindow_mapped_limit(MAPPED_PACK_BYTES)?;
        git2::transport::register("http", transport::connect)?;
        git2::transport::register("https", transport::connect)
    }
}

pub fn extended_flags(entry: &IndexEntry) -> IndexEntryExtendedFlag {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended)
}
