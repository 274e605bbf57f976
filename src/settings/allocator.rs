//! OMP_ALLOCATOR: a predefined allocator, or a memory space with traits. The numbers are those of omp.h.

use super::scalars::{boolean, keyword, name_of, size};
use super::text::joined;
use super::values::Settings;
use alloc::{format, string::String, string::ToString, vec::Vec};

type Names = &'static [(&'static str, usize)];

const ALLOCATORS: Names = &[
    ("omp_default_mem_alloc", 1),
    ("omp_large_cap_mem_alloc", 2),
    ("omp_const_mem_alloc", 3),
    ("omp_high_bw_mem_alloc", 4),
    ("omp_low_lat_mem_alloc", 5),
    ("omp_cgroup_mem_alloc", 6),
    ("omp_pteam_mem_alloc", 7),
    ("omp_thread_mem_alloc", 8),
];

const SPACES: Names = &[
    ("omp_default_mem_space", 0),
    ("omp_large_cap_mem_space", 1),
    ("omp_const_mem_space", 2),
    ("omp_high_bw_mem_space", 3),
    ("omp_low_lat_mem_space", 4),
];

const ALIGNMENT: i32 = 2;
const POOL_SIZE: i32 = 4;
const FALLBACK: i32 = 5;
const FALLBACK_DATA: i32 = 6;
const PINNED: i32 = 7;
const ALLOCATOR_FALLBACK: usize = 14;

/// Each trait's name and named values, in the order of their keys, which start at 1.
const TRAITS: [(&str, Names); 8] = [
    ("sync_hint", &[("contended", 3), ("uncontended", 4), ("serialized", 5), ("sequential", 5), ("private", 6)]),
    ("alignment", &[]),
    ("access", &[("all", 7), ("thread", 8), ("pteam", 9), ("cgroup", 10)]),
    ("pool_size", &[]),
    ("fallback", &[("default_mem_fb", 11), ("null_fb", 12), ("abort_fb", 13), ("allocator_fb", ALLOCATOR_FALLBACK)]),
    ("fb_data", ALLOCATORS),
    ("pinned", &[("false", 0), ("true", 1)]),
    ("partition", &[("environment", 15), ("nearest", 16), ("blocked", 17), ("interleaved", 18)]),
];

pub fn parse(text: &str, settings: &mut Settings) -> Option<()> {
    // libomp takes the handles too.
    let numbered = || super::scalars::count(text, 1, ALLOCATORS.len() as u32).map(|handle| handle as usize);
    if let Some(handle) = keyword(text, ALLOCATORS).or_else(numbered) {
        (settings.allocator, settings.allocator_traits) = (handle, None);
        return Some(());
    }
    let (space, traits) = match text.split_once(':') {
        Some((space, list)) => (space.trim(), traits(list)?),
        None => (text, Vec::new()),
    };
    settings.allocator_traits = Some((keyword(space, SPACES)?, traits));
    Some(())
}

fn traits(list: &str) -> Option<Vec<(i32, usize)>> {
    let mut traits: Vec<(i32, usize)> = Vec::new();
    for item in list.split(',') {
        let (name, value) = item.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
        let (key, (_, names)) = (1..).zip(TRAITS).find(|(_, (known, _))| *known == name)?;
        let value = match key {
            ALIGNMENT => size(value, 1).filter(|bytes| bytes.is_power_of_two()),
            POOL_SIZE => size(value, 1).filter(|&bytes| bytes > 0),
            PINNED => boolean(value).map(usize::from),
            _ => keyword(value, names),
        }?;
        traits.retain(|&(earlier, _)| earlier != key);
        traits.push((key, value));
    }
    let lacks_fallback =
        traits.contains(&(FALLBACK, ALLOCATOR_FALLBACK)) && traits.iter().all(|&(key, _)| key != FALLBACK_DATA);
    (!lacks_fallback).then_some(traits)
}

pub fn show(settings: &Settings) -> Option<String> {
    let Some((space, traits)) = &settings.allocator_traits else {
        return Some(name_of(settings.allocator, ALLOCATORS).to_string());
    };
    let list = traits.iter().map(|&(key, value)| match TRAITS[key as usize - 1] {
        (name, []) => format!("{name}={value}"),
        (name, names) => format!("{name}={}", name_of(value, names)),
    });
    Some(format!("{}{}{}", name_of(*space, SPACES), if traits.is_empty() { "" } else { ":" }, joined(list, ",")))
}
