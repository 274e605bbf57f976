//! The report, as text and as JSON. JSON fields may be added, but never changed or removed.

use super::devices::{Outlook, Place};
use super::findings::{self, Problem};
use super::machine::Machine;
use super::survey::{FoundRuntime, Subject, Survey};
use crate::binary::image::{Format, Linkage, Offload, OtherPool, Vendor};
use crate::files::real_place;
use crate::runtime::exports::{Exports, Unsupported};
use crate::system::{self, canonicalize};
use crate::terminal::{shown, unicode};
use anyhow::Result;
use serde::Serialize;
use std::ffi::OsStr;
use std::process::ExitStatus;

const FORMAT_VERSION: u32 = 1;
/// The text names this many of the files that need a runtime. JSON has them all.
const USERS_SHOWN: usize = 3;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    conflict: bool,
    runtimes: Vec<Runtime>,
    other_pools: Vec<Pool>,
    problems: Vec<Problem>,
    cures: Vec<String>,
    users: Vec<User>,
    libraries: Vec<Library>,
    skipped: Vec<Skipped>,
    /// The watched command's exit status, or 128 plus its signal.
    command_status: Option<i32>,
    machine: Option<Machine>,
    #[serde(skip)]
    has_subject: bool,
}

#[derive(Serialize)]
struct Runtime {
    vendor: Vendor,
    path: String,
    format: Format,
    linkage: Linkage,
    soname: Option<String>,
    names: Vec<String>,
    copies: Vec<String>,
    chain: Vec<String>,
    needed_by: Vec<String>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Pool {
    kind: OtherPool,
    path: String,
}

#[derive(Serialize)]
struct User {
    path: String,
    imports: usize,
    unsupported: Vec<Unsupported>,
    offload: Option<Offload>,
    device_code: Option<Outlook>,
    /// Whether the imports were held against monomp's exports, which is done only for this system's files.
    checked: bool,
}

#[derive(Serialize)]
struct Library {
    name: String,
    path: String,
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    reason: String,
}

impl Report {
    pub fn new(
        survey: &Survey,
        subjects: &[Subject],
        machine: Option<Machine>,
        ending: Option<ExitStatus>,
    ) -> Result<Self> {
        let exports = Exports::read()?;
        let problems = findings::problems(survey, &exports);
        let users = survey.users.iter().map(|user| User {
            path: unicode(real_place(&user.path)),
            imports: user.object.imports.len(),
            unsupported: exports.unsupported(&user.object),
            offload: user.object.offload,
            device_code: survey.device_code.get(&user.path).cloned(),
            checked: user.object.platform.is_native(),
        });
        let libraries = survey.libraries.iter().map(|file| Library {
            name: unicode(file.names.iter().find(|name| !name.is_empty()).map_or(file.path.as_os_str(), |name| name)),
            path: unicode(real_place(&file.path)),
        });
        let other_pools = survey.other_pools.iter().map(|(kind, file)| Pool {
            kind: *kind,
            path: unicode(canonicalize(&file.path).unwrap_or_else(|_| file.path.clone())),
        });
        let mut other_pools: Vec<_> = other_pools.collect();
        other_pools.sort();
        let skipped = survey.skipped.iter().chain(&survey.errors);
        Ok(Self {
            format: FORMAT_VERSION,
            conflict: survey.has_conflict(),
            runtimes: survey.runtimes.iter().map(Runtime::new).collect(),
            other_pools,
            cures: findings::cures(survey, &problems, subjects),
            problems,
            users: users.collect(),
            libraries: libraries.collect(),
            skipped: skipped
                .map(|file| Skipped { path: unicode(&file.path), reason: format!("{:#}", file.reason) })
                .collect(),
            command_status: ending.map(system::exit_code),
            machine,
            has_subject: !subjects.is_empty(),
        })
    }

    pub fn text(&self, with_libraries: bool) -> String {
        let mut sections = Vec::new();
        let mut section = |title: &str, lines: Vec<String>| {
            let body: String = lines.iter().map(|line| format!("  {}\n", shown(line))).collect();
            sections.push(format!("{title}\n{body}"));
        };
        if let Some(status) = self.command_status.filter(|&status| status != 0) {
            section(&format!("The command ended with status {status}, so it may not have loaded everything."), vec![]);
        }
        if self.has_subject {
            let title = match self.runtimes.len() {
                0 => "No OpenMP runtime.".into(),
                1 => "1 OpenMP runtime:".into(),
                count => format!("{count} OpenMP runtimes:"),
            };
            section(&title, self.runtimes.iter().flat_map(Runtime::lines).collect());
        }
        if !self.other_pools.is_empty() {
            let kinds = self.other_pools.chunk_by(|one, other| one.kind == other.kind);
            section("Thread pools that are not OpenMP's:", kinds.flat_map(Pool::lines).collect());
        }
        let on_device = |user: &User| {
            let outlook = user.device_code.as_ref().filter(|outlook| outlook.runs_on == Place::Device)?;
            Some(format!("{} will run it on {}", user.path, outlook.reason))
        };
        if self.users.iter().any(|user| on_device(user).is_some()) {
            section("Device code:", self.users.iter().filter_map(on_device).collect());
        }
        if with_libraries {
            section(
                "Libraries:",
                self.libraries.iter().map(|file| format!("{} => {}", file.name, file.path)).collect(),
            );
        }
        if !self.problems.is_empty() {
            section("Problems:", self.problems.iter().map(|problem| format!("- {}", problem.message)).collect());
        }
        if !self.users.is_empty() {
            section(&self.imports_summary(), vec![]);
        }
        if !self.cures.is_empty() {
            let is_safe = self.users.iter().all(|user| user.unsupported.is_empty());
            section(if is_safe { "Cure:" } else { "Cure, if what monomp lacks is never called:" }, self.cures.clone());
        }
        if let Some(machine) = &self.machine {
            let quota = machine.quota.map_or("none".into(), |quota| format!("{quota} CPUs"));
            let title =
                format!("CPUs: {}; quota: {quota}; threads by default: {}", machine.cpus, machine.default_threads);
            section(&title, vec![]);
            let settings = machine.settings.iter().map(|it| format!("{}={}  ({})", it.name, it.value, it.effect));
            section(if machine.settings.is_empty() { "Settings: none" } else { "Settings:" }, settings.collect());
            if !machine.problems.is_empty() {
                let problems = machine.problems.iter().map(|problem| format!("- {problem}"));
                section("Settings that conflict or are not valid:", problems.collect());
            }
        }
        sections.join("\n")
    }

    fn imports_summary(&self) -> String {
        let total: usize = self.users.iter().map(|user| user.imports).sum();
        let verdict = match self.users.iter().map(|user| user.unsupported.len()).sum() {
            0_usize if self.users.iter().all(|user| user.checked) => "supports them all".into(),
            0 => "does not check those of another system's files".into(),
            count => format!("lacks {count}"),
        };
        let files = if self.users.len() == 1 { "file" } else { "files" };
        format!("OpenMP imports: {total} in {} {files}; monomp {verdict}.", self.users.len())
    }
}

impl Pool {
    /// `pools` are of one kind, and at least one.
    fn lines(pools: &[Self]) -> Vec<String> {
        let (name, outlook) = match pools[0].kind {
            OtherPool::OpenBlas => {
                ("OpenBLAS on pthreads", "In Python, `monomp run --balance` keeps OpenBLAS within the job's share.")
            }
            OtherPool::Pthreadpool => ("pthreadpool", "pthreadpool is not resized, even by `monomp run --balance`."),
        };
        pools.iter().map(|pool| format!("{name}: {}", pool.path)).chain([format!("    {outlook}")]).collect()
    }
}

impl Runtime {
    fn new(found: &FoundRuntime) -> Self {
        fn list(names: impl IntoIterator<Item: AsRef<OsStr>>) -> Vec<String> {
            names.into_iter().map(unicode).collect()
        }
        Self {
            vendor: found.runtime.vendor,
            path: unicode(&found.path),
            format: found.object.platform.format,
            linkage: found.runtime.linkage,
            soname: found.object.soname.as_ref().map(unicode),
            names: list(&found.names),
            copies: list(&found.copies),
            chain: list(&found.chain),
            needed_by: list(&found.needed_by),
        }
    }

    fn lines(&self) -> Vec<String> {
        let base_name =
            self.path.rsplit(['/', if self.format == Format::Pe { '\\' } else { '/' }]).next().unwrap_or_default();
        let place = if self.linkage == Linkage::Shared { "" } else { ", statically linked into" };
        let mut lines = vec![format!("{}{place}: {}", self.vendor, self.path)];
        let is_own =
            |name: &str| name == base_name || self.format == Format::Pe && name.eq_ignore_ascii_case(base_name);
        let aliases: Vec<_> = self.names.iter().filter(|name| !is_own(name)).cloned().collect();
        if !aliases.is_empty() {
            lines.push(format!("    also named: {}", aliases.join(", ")));
        }
        lines.extend(self.copies.iter().map(|copy| format!("    same pool:  {copy}")));
        match self.chain.as_slice() {
            [first, rest @ ..] if !rest.is_empty() => {
                lines.push(format!("    chain:      {first}"));
                lines.extend(rest.iter().map(|path| format!("             -> {path}")));
            }
            _ if self.linkage == Linkage::Shared && self.needed_by.is_empty() => {
                lines.push("    chain:      no file that was examined links to it; dlopen can still load it".into());
            }
            _ => {}
        }
        let others: Vec<_> = self.needed_by.iter().filter(|user| !self.chain.contains(user)).collect();
        lines.extend(others.iter().take(USERS_SHOWN).map(|user| format!("    needed by:  {user}")));
        if others.len() > USERS_SHOWN {
            lines.push(format!("                and {} more", others.len() - USERS_SHOWN));
        }
        lines
    }
}
