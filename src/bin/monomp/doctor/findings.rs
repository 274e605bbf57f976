//! What will go wrong with the runtimes that were found, and the commands that cure it.

use super::devices::Place;
use super::survey::{FoundRuntime, Subject, Survey};
use crate::binary::image::{Format, Linkage, Offload, Vendor, is_runtime_name};
use crate::files::real_place;
use crate::runtime::exports::Exports;
use crate::system::canonicalize;
use crate::terminal::{command_line, quoted, shown};
use serde::Serialize;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    TwoPools,
    #[serde(rename = "error_15")]
    Error15,
    ForkHang,
    StandIn,
    StaticRuntime,
    MissingLibrary,
    NoRuntimeLinked,
    UnsupportedImport,
    DeviceOffload,
    TargetRegions,
    IdleRuntime,
    HiddenRuntime,
    SystemRuntime,
}

#[derive(Serialize)]
pub struct Problem {
    pub kind: Kind,
    pub message: String,
}

pub fn problems(survey: &Survey, exports: &Exports) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |kind, message| problems.push(Problem { kind, message });
    let (idle, runtimes): (Vec<_>, Vec<_>) = survey.runtimes.iter().partition(|found| is_idle(found, survey, exports));
    let of =
        |vendors: &'static [Vendor]| runtimes.iter().copied().filter(|found| vendors.contains(&found.runtime.vendor));
    let from_llvm = || of(&[Vendor::Llvm, Vendor::Intel]);
    let aborting = || from_llvm().filter(|found| found.has_rival(from_llvm()));
    let forking = || of(&[Vendor::Gnu]).filter(|found| found.object.platform.format != Format::Pe);

    let rivals = runtimes.iter().filter(|found| found.has_rival(runtimes.iter().copied())).count();
    if rivals > 1 {
        let when =
            if survey.runtimes_share_a_process { "In one process, each" } else { "If one process loads several, each" };
        let besides = if idle.is_empty() { "" } else { " that are not idle" };
        let message = format!(
            "Two pools or more: there are {rivals} runtimes{besides}. {when} that is called starts its own threads, whose spinning \
             takes the CPUs from the others, and a thread limit set in one does not reach the rest."
        );
        add(Kind::TwoPools, message);
    }
    if aborting().next().is_some() {
        let message = format!(
            "\"OMP: Error #15\": {} abort the process when a second of them starts. KMP_DUPLICATE_LIB_OK only hides that.",
            names(aborting())
        );
        add(Kind::Error15, message);
    }
    if forking().next().is_some() {
        let message = format!(
            "Fork hang: on GNU libgomp ({}), a child that is forked after a parallel region hangs in its own first one.",
            names(forking())
        );
        add(Kind::ForkHang, message);
    }
    let is_gnu_name = |name: &OsString| name.as_encoded_bytes().starts_with(b"libgomp");
    for found in from_llvm() {
        if let Some(name) = found.asked_as.iter().chain(&found.names).find(|name| is_gnu_name(name)) {
            let message = format!(
                "{} is standing in for libgomp, as {}. It has only part of GCC's interface: newer code does not load \
                 on it, and some Fortran routines and constructs misbehave.",
                found.runtime.vendor,
                shown(name)
            );
            add(Kind::StandIn, message);
        }
    }
    for found in runtimes.iter().filter(|found| found.object.is_assumed) {
        let message = format!(
            "{} is not among these files, and is taken to be on the machine that runs them. Where it is not, what \
             needs it does not load.",
            shown(&found.path)
        );
        add(Kind::SystemRuntime, message);
    }
    for found in runtimes {
        let is_elf = found.object.platform.format == Format::Elf;
        let relink = if is_elf { "with -fopenmp -L\"$(monomp libdir)\"" } else { "against a shared runtime" };
        let outlook = match found.runtime.linkage {
            Linkage::Shared => continue,
            Linkage::StaticExported if is_elf => {
                "`monomp run --preload` takes over the calls that go through its exports; adopt cannot"
            }
            _ => "Neither `monomp run` nor adopt can replace it",
        };
        let message = format!(
            "{} has {} statically linked in. {outlook}. Link it again {relink}.",
            shown(&found.path),
            found.runtime.vendor
        );
        add(Kind::StaticRuntime, message);
    }
    for found in idle {
        let message = format!(
            "{} is not adopted, and Python's hook does not keep it from being loaded. It starts no pool, because the \
             calls go to monomp, but it still acts on OMP_PROC_BIND and threadpoolctl lists it. Adopt again.",
            shown(&found.path)
        );
        add(Kind::IdleRuntime, message);
    }
    for hidden in &survey.hidden {
        let message = format!(
            "{} is not adopted, but does no harm in Python: the hook gives its name to monomp, so it is not loaded. \
             Adopt again to cover `python -S`, and code that opens it by its path.",
            shown(real_place(&hidden.file.path))
        );
        add(Kind::HiddenRuntime, message);
    }
    for (file, name) in &survey.missing {
        add(Kind::MissingLibrary, format!("{} needs {}, which was not found.", shown(real_place(file)), shown(name)));
    }
    for file in &survey.unlinked {
        let message = format!(
            "{} uses OpenMP but was linked without a runtime, so it loads only where its host has put one in the global \
             scope. Link it again with -fopenmp, or start its host with `monomp run --preload`.",
            shown(real_place(file))
        );
        add(Kind::NoRuntimeLinked, message);
    }
    for user in &survey.users {
        let file = shown(real_place(&user.path));
        let unsupported: Vec<_> = exports.unsupported(&user.object).iter().map(ToString::to_string).collect();
        if !unsupported.is_empty() {
            add(Kind::UnsupportedImport, format!("{file} imports what monomp lacks: {}.", unsupported.join(", ")));
        }
        if let Some(outlook) = survey.device_code.get(&user.path).filter(|outlook| outlook.runs_on == Place::Host) {
            add(
                Kind::DeviceOffload,
                format!("{file} has device code, which will run on the host: {}.", outlook.reason),
            );
        }
        if user.object.offload == Some(Offload::HostOnly) {
            let message =
                format!("{file} has offload (target) regions but no device code. monomp runs them on the host.");
            add(Kind::TargetRegions, message);
        }
    }
    problems
}

/// Whether the runtime is loaded but never called. An import that monomp lacks would still reach it.
fn is_idle(found: &FoundRuntime, survey: &Survey, exports: &Exports) -> bool {
    let mut users = survey.users.iter().filter(|user| found.needed_by.contains(&real_place(&user.path)));
    found.outranked_in.is_some() && users.all(|user| exports.unsupported(&user.object).is_empty())
}

/// The commands that would cure anything, each once.
pub fn cures(survey: &Survey, problems: &[Problem], subjects: &[Subject]) -> Vec<String> {
    let outranked = survey.runtimes.iter().filter_map(|found| found.outranked_in.as_ref());
    let adopt_again = outranked.chain(survey.hidden.iter().map(|hidden| &hidden.adopted)).map(|root| {
        let as_typed = subjects.iter().find_map(|subject| match subject {
            Subject::Directory(path) if canonicalize(path).is_ok_and(|real| real == *root) => Some(path),
            _ => None,
        });
        adopt_command(as_typed.unwrap_or(root))
    });
    let mut seen = HashSet::new();
    adopt_again.chain(takeovers(survey, problems, subjects)).filter(|command| seen.insert(command.clone())).collect()
}

/// The commands that put the subjects on monomp, if they need it.
fn takeovers(survey: &Survey, problems: &[Problem], subjects: &[Subject]) -> Vec<String> {
    let is_replaceable = |found: &FoundRuntime| {
        found.object.platform.is_native()
            && found.runtime.linkage != Linkage::Static
            && !matches!(found.runtime.vendor, Vendor::Monomp | Vendor::Unknown)
    };
    let is_curable = |problem: &Problem| matches!(problem.kind, Kind::TwoPools | Kind::ForkHang | Kind::StandIn);
    let lacks_runtime = survey
        .missing
        .iter()
        .any(|(_, name)| is_runtime_name(name.as_encoded_bytes()) && Format::of_name(name) == Format::NATIVE);
    if !(lacks_runtime || survey.runtimes.iter().any(is_replaceable) && problems.iter().any(is_curable)) {
        return Vec::new();
    }
    let has_own_file = |found: &FoundRuntime| is_replaceable(found) && found.runtime.linkage == Linkage::Shared;
    let can_adopt = lacks_runtime || survey.runtimes.iter().any(has_own_file);
    let launch = || "monomp run -- PROGRAM".to_owned();
    let commands = |subject: &Subject| match subject {
        Subject::Directory(path) if can_adopt => vec![adopt_command(path), launch()],
        Subject::Command(argv) => vec![format!("monomp run -- {}", command_line(argv))],
        Subject::Directory(_) | Subject::Library => vec![launch()],
    };
    subjects.iter().flat_map(commands).collect()
}

fn adopt_command(directory: &Path) -> String {
    let end_of_options = if directory.as_os_str().as_encoded_bytes().starts_with(b"-") { "-- " } else { "" };
    format!("monomp adopt {end_of_options}{}", quoted(directory))
}

fn names<'a>(runtimes: impl Iterator<Item = &'a FoundRuntime>) -> String {
    // Wheels for other systems mostly leave a runtime's name as it was, so only its path tells it from the others.
    let name = |found: &FoundRuntime| match found.path.file_name() {
        Some(name) if found.object.platform.format == Format::Elf => shown(name),
        _ => shown(&found.path),
    };
    let names: Vec<_> = runtimes.map(name).collect();
    names.join(" and ")
}
