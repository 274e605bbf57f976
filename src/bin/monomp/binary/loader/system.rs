//! What ld.so knows of this machine: its cache, its own directories, and the subdirectories for this CPU.

use super::ld_cache;
use crate::binary::glibc;
use crate::system::OsStrExt;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub struct System {
    /// What `$LIB` and `$PLATFORM` stand for.
    pub lib: String,
    pub platform: &'static str,
    pub directories: Vec<PathBuf>,
    /// What the loader tries within each directory, in this order. The last is empty.
    pub subdirectories: Vec<PathBuf>,
    cache: HashMap<OsString, Vec<CacheEntry>>,
}

struct CacheEntry {
    path: PathBuf,
    needs_cpu_features: bool,
}

impl System {
    pub fn read() -> Self {
        let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
        let is_real = |lib: &str| Path::new("/usr").join(lib).symlink_metadata().is_ok_and(|found| found.is_dir());
        let libs = match () {
            () if is_real(&multiarch) => vec![multiarch.as_str(), "lib"],
            () if is_real("lib64") => vec!["lib64"],
            () => vec!["lib"],
        };
        let (levels, platform) = cpu();
        let mut subdirectories: Vec<_> = levels.iter().map(|level| Path::new("glibc-hwcaps").join(level)).collect();
        subdirectories.extend(legacy_subdirectories(platform));
        Self {
            lib: libs[0].to_owned(),
            platform,
            directories: libs.iter().flat_map(|lib| ["/", "/usr"].map(|root| Path::new(root).join(lib))).collect(),
            subdirectories,
            cache: parse_cache(&std::fs::read("/etc/ld.so.cache").unwrap_or_default()),
        }
    }

    /// The cache's best file for this CPU.
    pub fn cached(&self, name: &OsStr) -> Option<&Path> {
        let entries = self.cache.get(name)?;
        let entry = self.subdirectories.iter().find_map(|subdirectory| {
            let is_special = !subdirectory.as_os_str().is_empty();
            let path_end = subdirectory.join(name);
            entries.iter().find(|entry| {
                entry.needs_cpu_features == is_special && (!is_special || entry.path.ends_with(&path_end))
            })
        });
        entry.map(|entry| entry.path.as_path())
    }
}

fn parse_cache(bytes: &[u8]) -> HashMap<OsString, Vec<CacheEntry>> {
    let mut cache = HashMap::<_, Vec<_>>::new();
    for ld_cache::Entry { name, path, needs_cpu_features } in ld_cache::entries(bytes) {
        let found = CacheEntry { path: OsStr::from_bytes(path).into(), needs_cpu_features };
        cache.entry(OsStr::from_bytes(name).to_owned()).or_default().push(found);
    }
    cache
}

/// Before glibc 2.37, every selection of these names, in order, is a subdirectory too.
fn legacy_subdirectories(platform: &str) -> Vec<PathBuf> {
    let capability = if cfg!(target_arch = "aarch64") { "atomics" } else { "x86_64" };
    let names = if glibc::version() < (2, 37) { vec!["tls", platform, capability] } else { vec![] };
    names.iter().rev().fold(vec![PathBuf::new()], |tails, name| {
        tails.iter().map(|tail| Path::new(name).join(tail)).chain(tails.iter().cloned()).collect()
    })
}

/// The levels of glibc-hwcaps that this CPU reaches, best first, and its platform name.
#[cfg(target_arch = "x86_64")]
fn cpu() -> (Vec<&'static str>, &'static str) {
    macro_rules! has {
        ($($feature:tt)+) => { $(is_x86_feature_detected!($feature))&&+ };
    }
    let v2 = has!("cmpxchg16b" "popcnt" "sse3" "ssse3" "sse4.1" "sse4.2");
    let v3 = v2 && has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe");
    let v4 = v3 && has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
    let levels = [(v4, "x86-64-v4"), (v3, "x86-64-v3"), (v2, "x86-64-v2")];
    let is_intel = std::arch::x86_64::__cpuid(0).ebx.to_le_bytes() == *b"Genu";
    let searched = glibc::version() >= (2, 33);
    let levels = levels.into_iter().filter(|(reached, _)| *reached && searched).map(|(_, name)| name).collect();
    (levels, if v3 && is_intel { "haswell" } else { "x86_64" })
}

#[cfg(not(target_arch = "x86_64"))]
fn cpu() -> (Vec<&'static str>, &'static str) {
    (Vec::new(), std::env::consts::ARCH)
}
