//! Names for sites, from the symbol tables and debug information of the files that hold them.

mod callers;
mod names;
mod pe;

use super::recording::Origin;
use crate::system::OsStrExt;
use crate::terminal::{abridged, shown};
use anyhow::{Result, ensure};
use memmap2::Mmap;
use object::{Object, ObjectSymbol, SymbolKind};
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const DEBUG_ROOT: &str = "/usr/lib/debug";
/// The most characters of a name, in the table and in each slice of a timeline.
const LONGEST_NAME: usize = 500;

#[derive(Clone, Serialize)]
pub struct Place {
    /// Short, and never empty.
    pub name: String,
    /// The function whose source holds the construct, demangled.
    pub function: Option<String>,
    /// The symbol of the function that the compiler outlined.
    pub symbol: Option<String>,
    pub library: String,
    pub offset: u64,
    pub file: Option<String>,
    pub line: Option<u32>,
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

impl Place {
    pub fn unnamed(origin: &Origin) -> Self {
        let (library, offset) = (origin.path.to_string_lossy().into_owned(), origin.offset);
        Self { name: format!("{offset:#x}"), function: None, symbol: None, library, offset, file: None, line: None }
    }

    /// The library, and where in it.
    pub fn location(&self) -> String {
        let library = if self.library.is_empty() { "?" } else { file_name(&self.library) };
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{library}, {}:{line}", file_name(file)),
            _ => format!("{library}+{:#x}", self.offset),
        }
    }

    pub fn short_name(&self) -> String {
        abridged(&self.name, LONGEST_NAME)
    }

    /// The name and the location, escaped for a terminal.
    pub fn label(&self) -> String {
        shown(format!("{} ({})", self.short_name(), self.location()))
    }
}

/// Reads each file once. One that cannot be read gets a line on stderr, and its sites keep their offsets.
pub fn resolve(origins: impl Iterator<Item = Origin>) -> HashMap<Origin, Place> {
    let mut by_file: HashMap<(PathBuf, Vec<u8>), HashSet<Origin>> = HashMap::new();
    for origin in origins {
        by_file.entry((origin.path.clone(), origin.build_id.clone())).or_default().insert(origin);
    }
    let mut resolved = HashMap::new();
    for ((path, build_id), origins) in by_file {
        let mut places: Vec<Place> = origins.iter().map(Place::unnamed).collect();
        if !path.as_os_str().is_empty()
            && let Err(error) = name_all(&path, &build_id, &mut places)
        {
            eprintln!("monomp: {}", shown(format!("no names from {}: {error}", path.display())));
        }
        resolved.extend(origins.into_iter().zip(places));
    }
    resolved
}

fn map(path: &Path) -> Result<Mmap> {
    ensure!(std::fs::metadata(path)?.is_file(), "it is not a regular file");
    // SAFETY: the mapping is only read, with every offset checked.
    Ok(unsafe { Mmap::map(&std::fs::File::open(path)?) }?)
}

fn name_all(path: &Path, build_id: &[u8], places: &mut [Place]) -> Result<()> {
    let bytes = map(path)?;
    let binary = object::File::parse(&*bytes)?;
    let own_id = pe::build_id(&binary).or(binary.build_id()?.map(Vec::from));
    ensure!(build_id.is_empty() || own_id.as_deref() == Some(build_id), "it has changed since it was profiled");
    let separate = separate_debug_file(path, &binary);
    let debug = separate.as_ref().map(|(_, bytes)| object::File::parse(&**bytes)).transpose()?;
    let functions = Functions::new([&binary].into_iter().chain(&debug));
    let lines = addr2line::Loader::new(separate.as_ref().map_or(path, |(path, _)| path)).ok();

    // A damaged recording may hold any offset.
    for place in places.iter_mut().filter(|place| place.offset < u64::MAX / 2) {
        let address = binary.relative_address_base() + place.offset;
        place.symbol = functions.containing(address).map(|(_, name)| name.into_owned());
        let readable = |symbol: &String| {
            let function = names::demangle(symbol);
            names::from_cython(&function, file_name(&place.library)).unwrap_or(function)
        };
        let sources: Vec<String> = source_functions(&binary, &functions, address, 0).iter().map(readable).collect();
        if let Some(name) = names::one_of(&sources) {
            place.name = name;
        }
        place.function = sources.into_iter().next();
        if let Some(location) = lines.as_ref().and_then(|lines| lines.find_location(address).ok()?) {
            (place.file, place.line) = (location.file.map(String::from), location.line);
        }
    }
    Ok(())
}

/// Where debuggers look: by build id, and by the name in .gnu_debuglink.
fn separate_debug_file(path: &Path, binary: &object::File) -> Option<(PathBuf, Mmap)> {
    let build_id = binary.build_id().ok()?;
    let mut candidates = Vec::new();
    if let Some([first, rest @ ..]) = build_id {
        let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
        candidates.push(format!("{DEBUG_ROOT}/.build-id/{first:02x}/{rest}.debug").into());
    }
    if let (Ok(Some((name, _))), Some(directory)) = (binary.gnu_debuglink(), path.parent()) {
        let mirrored = Path::new(DEBUG_ROOT).join(directory.strip_prefix("/").unwrap_or(directory));
        candidates.extend([directory, &directory.join(".debug"), &mirrored].map(|it| it.join(OsStr::from_bytes(name))));
    }
    candidates.into_iter().find_map(|candidate: PathBuf| {
        let bytes = map(&candidate).ok()?;
        (object::File::parse(&*bytes).ok()?.build_id().ok()? == build_id).then_some((candidate, bytes))
    })
}

/// The symbol of the function that the code at `offset` was outlined from. Where the outlined function's own name
/// is stripped or does not say, those that take its address: more than one, if their common part was inlined.
fn source_functions(binary: &object::File, functions: &Functions, offset: u64, depth: usize) -> Vec<String> {
    const MOST_NESTED_CONSTRUCTS: usize = 8;
    // A site may be a return address, in the middle of its function.
    let offset = functions.containing(offset).map_or(offset, |(start, _)| start);
    let symbol = functions.containing(offset).map(|(_, name)| name);
    if let Some(source) = symbol.as_deref().and_then(names::outlined_from) {
        return vec![source.to_owned()];
    }
    let callers = if depth < MOST_NESTED_CONSTRUCTS { callers::of(binary, offset) } else { Vec::new() };
    let mut callers: Vec<_> = callers.into_iter().filter_map(|caller| functions.containing(caller)).collect();
    callers.retain(|(start, _)| *start != offset);
    callers.dedup();
    let named: Vec<_> = callers.iter().filter_map(|(_, name)| names::outlined_from(name)).map(String::from).collect();
    match callers.first() {
        Some((start, _)) if named.is_empty() => source_functions(binary, functions, *start, depth + 1),
        Some(_) => named,
        None => symbol.into_iter().map(String::from).collect(),
    }
}

/// Each function's start, size and name, sorted by start.
struct Functions<'data>(Vec<(u64, u64, &'data [u8])>);

impl<'data> Functions<'data> {
    fn new<'a>(files: impl Iterator<Item = &'a object::File<'data>> + Clone) -> Self
    where
        'data: 'a,
    {
        let symbols = files.clone().flat_map(|file| file.symbols().chain(file.dynamic_symbols()));
        let defined = symbols.filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0);
        let mut all: Vec<_> = defined.filter_map(|it| Some((it.address(), it.size(), it.name_bytes().ok()?))).collect();
        all.extend(files.flat_map(pe::functions));
        all.sort_unstable_by_key(|&(start, ..)| start);
        Self(all)
    }

    fn containing(&self, address: u64) -> Option<(u64, std::borrow::Cow<'data, str>)> {
        let &(start, size, name) = self.0[..self.0.partition_point(|&(start, ..)| start <= address)].last()?;
        (address - start < size).then(|| (start, String::from_utf8_lossy(name)))
    }
}
