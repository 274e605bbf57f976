//! Where a file's device code will run. Nothing is loaded, so a device counts as present if its driver is.

use crate::binary::adopted;
use crate::binary::image::{Format, Offload, Vendor};
use crate::binary::loader::{Closure, Loaded, Loader};
use crate::files::real_place;
use crate::system::canonicalize;
use crate::terminal::unicode;
use memchr::memmem;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Device,
    Host,
}

#[derive(Clone, Serialize)]
pub struct Outlook {
    pub runs_on: Place,
    /// The libomptarget or the real libgomp that would drive the device.
    library: Option<String>,
    /// Which device, or why none.
    pub reason: String,
}

struct Kind {
    name: &'static str,
    /// Texts that its code holds.
    marks: &'static [&'static str],
    gnu_plugin: Option<&'static str>,
    llvm_plugin: &'static str,
    /// The driver's library, and the files of which the kernel's part makes one.
    driver: Option<(&'static str, &'static [&'static str])>,
}

const GPUS: [Kind; 3] = [
    Kind {
        name: "an NVIDIA GPU",
        marks: &[".target sm_", ".nv.info"],
        gnu_plugin: Some("nvptx"),
        llvm_plugin: "cuda",
        driver: Some(("libcuda.so.1", &["/dev/nvidiactl", "/dev/dxg"])),
    },
    Kind {
        name: "an AMD GPU",
        marks: &["amdgcn-amd-amdhsa", "amdgcn-unknown-amdhsa"],
        gnu_plugin: Some("gcn"),
        llvm_plugin: "amdgpu",
        driver: Some(("libhsa-runtime64.so.1", &["/dev/kfd"])),
    },
    Kind {
        name: "an Intel GPU",
        marks: &["SPV_INTEL_", "spir64"],
        gnu_plugin: None,
        llvm_plugin: "level0",
        driver: Some(("libze_loader.so.1", &["/dev/dri"])),
    },
];

const EMULATED: Kind =
    Kind { name: "LLVM's emulated device", marks: &[], gnu_plugin: None, llvm_plugin: env::consts::ARCH, driver: None };

struct Search<'a> {
    loader: &'a mut Loader,
    closure: &'a Closure,
    user: usize,
}

/// `None` unless the file at `user` carries device code.
pub fn outlook(loader: &mut Loader, closure: &Closure, user: usize) -> Option<Outlook> {
    let file = &closure.files[user];
    file.object.offload.filter(|&offload| offload == Offload::Device)?;
    let is_disabled = |policy: String| policy.trim().eq_ignore_ascii_case("disabled");
    let is_gnu = file.object.imports.iter().any(|import| import.name.starts_with("GOMP_offload_register"));
    let mut search = Search { loader, closure, user };
    let (library, device) = match () {
        () if file.object.platform.format != Format::Elf => (None, Err("monomp has devices only on Linux".into())),
        () if env::var("OMP_TARGET_OFFLOAD").is_ok_and(is_disabled) => {
            (None, Err("OMP_TARGET_OFFLOAD is disabled".into()))
        }
        () if is_gnu => search.through_libgomp(),
        () => search.through_libomptarget(),
    };
    let runs_on = if device.is_ok() { Place::Device } else { Place::Host };
    Some(Outlook { runs_on, library: library.map(unicode), reason: device.unwrap_or_else(|cause| cause) })
}

/// Whether the file is the real libgomp that monomp has loaded for its devices, and so is no second runtime.
pub fn only_drives_devices(closure: &Closure, file: &Loaded) -> bool {
    let is = |file: &Loaded, vendor| file.object.runtime.is_some_and(|runtime| runtime.vendor == vendor);
    let is_needed =
        || closure.files.iter().any(|user| !is_named(user, "libgomp-plugin-") && asks_only_for(closure, user, file));
    is(file, Vendor::Gnu)
        && closure.files.iter().any(|other| is_named(other, "libgomp-plugin-"))
        && closure.files.iter().any(|other| is(other, Vendor::Monomp))
        && !is_needed()
}

/// Whether `user` needs a name that `file`, and no file before it, answers to.
fn asks_only_for(closure: &Closure, user: &Loaded, file: &Loaded) -> bool {
    user.object.needed.iter().any(|name| closure.answering(name).is_some_and(|first| first.object.id == file.object.id))
}

fn is_named(file: &Loaded, start: &str) -> bool {
    file.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
}

fn holds(path: &Path) -> impl Fn(&str) -> bool + use<> {
    let bytes = fs::read(path).unwrap_or_default();
    move |text| memmem::find(&bytes, text.as_bytes()).is_some()
}

impl Search<'_> {
    /// The kinds that the file has code for.
    fn kinds(&self) -> Vec<&'static Kind> {
        let holds = holds(&self.closure.files[self.user].path);
        GPUS.iter().filter(|kind| kind.marks.iter().any(|mark| holds(mark))).collect()
    }

    /// What `dlopen` would give the file at `requester`.
    fn find(&mut self, requester: usize, name: &str) -> Option<PathBuf> {
        let loaded = self.closure.answering(name.as_ref()).map(|file| file.path.clone());
        loaded.or_else(|| self.loader.every_file(self.closure, requester, name.as_ref()).into_iter().next())
    }

    fn through_libgomp(&mut self) -> (Option<PathBuf>, Result<String, String>) {
        let needed = self.closure.files[self.user].object.needed.clone();
        let name = needed.into_iter().find(|name| name.as_encoded_bytes().starts_with(b"libgomp"));
        let names = name.into_iter().chain(["libgomp.so.1".into()]);
        let files: Vec<_> = names.flat_map(|name| self.loader.every_file(self.closure, self.user, &name)).collect();
        let is_real = |path: &PathBuf| {
            let runtime = self.loader.inspect(path).ok().flatten().and_then(|object| object.runtime);
            runtime.is_some_and(|runtime| runtime.vendor == Vendor::Gnu)
        };
        let Some(libgomp) = files.into_iter().flat_map(|path| [original(&path), Some(path)]).flatten().find(is_real)
        else {
            return (None, Err("the real libgomp, which drives the devices, was not found".into()));
        };
        let kinds = Some(self.kinds()).filter(|kinds| !kinds.is_empty()).unwrap_or(GPUS.iter().collect());
        let plugins = kinds
            .into_iter()
            .filter_map(|kind| Some((kind, Some(format!("libgomp-plugin-{}.so.1", kind.gnu_plugin?)))));
        let device = self.first_device(self.user, &libgomp, plugins.collect());
        (Some(libgomp), device)
    }

    fn through_libomptarget(&mut self) -> (Option<PathBuf>, Result<String, String>) {
        let position = |start| self.closure.files.iter().position(|file| is_named(file, start));
        let Some(index) = position("libomptarget.so") else {
            return (None, Err("libomptarget, which drives the devices, was not found".into()));
        };
        // Since LLVM 19 the plug-ins are built in. Before, they are opened by libLLVM if that is a file of its own.
        let (library, opener) = (self.closure.files[index].path.clone(), position("libLLVM").unwrap_or(index));
        let has_plugins = holds(&library)("libomptarget.rtl.");
        let kinds = Some(self.kinds()).filter(|kinds| !kinds.is_empty()).unwrap_or(vec![&EMULATED]);
        let plugin = |kind: &Kind| has_plugins.then(|| format!("libomptarget.rtl.{}.so", kind.llvm_plugin));
        let device = self.first_device(opener, &library, kinds.into_iter().map(|kind| (kind, plugin(kind))).collect());
        (Some(library), device)
    }

    /// The first kind that has its plug-in and its driver, or what each lacks.
    fn first_device(
        &mut self,
        opener: usize,
        library: &Path,
        kinds: Vec<(&Kind, Option<String>)>,
    ) -> Result<String, String> {
        let mut causes = Vec::new();
        for (kind, plugin) in kinds {
            let Some(route) = plugin.as_ref().map_or(Some(library.into()), |name| self.find(opener, name)) else {
                causes.push(format!("no plug-in {} is on the library path", plugin.unwrap_or_default()));
                continue;
            };
            let (name, route) = (kind.name, unicode(route));
            match kind.driver {
                Some((driver, _)) if self.find(opener, driver).is_none() => {
                    causes.push(format!("{route} needs the driver of {name}, but {driver} was not found"));
                }
                Some((_, nodes)) if !nodes.iter().any(|node| Path::new(node).exists()) => {
                    causes.push(format!("{route} needs {name}, but there is no {}", nodes[0]));
                }
                _ => return Ok(format!("{name}, through {route}")),
            }
        }
        Err(causes.join("; "))
    }
}

/// What `adopt` has kept of the file that `path` led to.
fn original(path: &Path) -> Option<PathBuf> {
    let end = canonicalize(path).ok()?;
    let root = adopted::root_of(&end)?;
    let follow = |link: &PathBuf| Some(real_place(&link.parent()?.join(fs::read_link(link).ok()?)));
    let kept = |link: PathBuf| Some(root.join(adopted::ORIGINALS).join(link.strip_prefix(root).ok()?));
    iter::successors(Some(real_place(path)), follow).filter_map(kept).find(|path| path.is_file())
}
