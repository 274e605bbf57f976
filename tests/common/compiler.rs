//! Finding the compilers, and building programs with them once.

use super::{Run, command, lasting_dir, root, scratch, which};
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, SystemTime};
use std::{env, fs};

const BUILD_LIMIT: Duration = Duration::from_secs(600);

/// `MONOMP_TEST_GCC`, `_GXX`, `_GFORTRAN`, `_CLANG`, `_CLANGXX` and `_FLANG` each replace one with a command line.
/// Otherwise `CC` and `CXX` replace the compilers of their own family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    Gcc,
    Gxx,
    Gfortran,
    Clang,
    Clangxx,
    Flang,
}

impl Compiler {
    /// One C compiler for each ABI.
    pub const C: [Self; 2] = [Self::Gcc, Self::Clang];
    pub const CXX: [Self; 2] = [Self::Gxx, Self::Clangxx];

    pub fn name(self) -> &'static str {
        ["gcc", "g++", "gfortran", "clang", "clang++", "flang"][self as usize]
    }

    pub fn is_gnu(self) -> bool {
        matches!(self, Self::Gcc | Self::Gxx | Self::Gfortran)
    }

    /// The command line that the environment gives for this compiler.
    pub fn chosen(self) -> Option<String> {
        env::var(format!("MONOMP_TEST_{self:?}").to_uppercase()).ok().filter(|line| !line.trim().is_empty())
    }

    fn words(self) -> Vec<String> {
        match self.chosen() {
            Some(line) => line.split_whitespace().map(String::from).collect(),
            None => vec![self.system_default().unwrap_or(self.name()).to_owned()],
        }
    }

    /// The C or C++ compiler that the `cc` crate picks, if that is of this compiler's family.
    fn system_default(self) -> Option<&'static str> {
        static FOUND: LazyLock<[Option<cc::Tool>; 2]> =
            LazyLock::new(|| [false, true].map(|is_cxx| cc_build().cpp(is_cxx).try_get_compiler().ok()));
        let tool = match self {
            Self::Gcc | Self::Clang => FOUND[0].as_ref()?,
            Self::Gxx | Self::Clangxx => FOUND[1].as_ref()?,
            Self::Gfortran | Self::Flang => return None,
        };
        tool.path().to_str().filter(|_| tool.is_like_gnu() == self.is_gnu())
    }

    /// The `cc` crate's builder for this C or C++ compiler. It adds `CFLAGS` or `CXXFLAGS` to what it is asked for.
    pub fn cc(self) -> cc::Build {
        // Clones share what they have found out about the compiler.
        static BUILDS: [OnceLock<cc::Build>; 6] = [const { OnceLock::new() }; 6];
        let create = || cc_build().cpp(Self::CXX.contains(&self)).compiler(self.path()).clone();
        BUILDS[self as usize].get_or_init(create).clone()
    }

    /// The compiler's file: under its plain name, or else its highest versioned one, such as `clang-16`.
    pub fn path(self) -> PathBuf {
        let name = &self.words()[0];
        which(name)
            .or_else(|| (9..50).rev().find_map(|version| which(&format!("{name}-{version}"))))
            .unwrap_or_else(|| panic!("{name} is not installed: scripts/test installs it"))
    }

    /// The compiler as a `command`, with no flags of ours.
    pub fn command(self) -> Command {
        let mut compiler = command(self.path());
        compiler.args(&self.words()[1..]);
        compiler
    }

    /// `gcc`, `clang`, `icx` or `flang`, and the major version.
    pub fn identity(self) -> (&'static str, u32) {
        static KNOWN: [OnceLock<(&str, u32)>; 6] = [const { OnceLock::new() }; 6];
        *KNOWN[self as usize].get_or_init(|| {
            let ask = |flag| self.command().arg(flag).run().success().stdout;
            let family = match self {
                _ if self.is_gnu() => "gcc",
                Self::Flang => "flang",
                _ if ask("--version").contains("Intel") => "icx",
                _ => "clang",
            };
            let version = ask("-dumpversion");
            let major = version.trim().split(['.', '-']).next().and_then(|major| major.parse().ok());
            (family, major.unwrap_or_else(|| panic!("{} gives its version as {version:?}", self.name())))
        })
    }

    /// Builds `source` into `output`, from the top of the checkout. `flags` follow the source, and nothing is added.
    #[track_caller]
    pub fn build_to(self, source: &Path, flags: &[impl AsRef<OsStr>], output: &Path) {
        let mut compiler = self.command();
        let modules = scratch();
        if matches!(self, Self::Gfortran | Self::Flang) {
            compiler.arg("-J").arg(&*modules);
        }
        compiler.current_dir(root()).arg(source).args(flags).arg("-o").arg(output).run_within(BUILD_LIMIT).success();
    }

    /// Like `build_to`, into a cache; returns the file's path. Copy the file before changing it.
    ///
    /// It is built again when the compiler, the flags, the source or its path, a header beside the source, or a file
    /// in `c_tests/*.h` or `include/` changes.
    #[track_caller]
    pub fn build(self, source: &Path, flags: &[impl AsRef<OsStr>]) -> PathBuf {
        static SHARED_HEADERS: LazyLock<u64> = LazyLock::new(|| {
            digest(&(contents(&root().join("c_tests"), is_header), contents(&root().join("include"), |_| true)))
        });
        let source = root().join(source);
        let flags: Vec<&OsStr> = flags.iter().map(AsRef::as_ref).collect();
        let text = fs::read(&source).unwrap_or_else(|error| panic!("cannot read {}: {error}", source.display()));
        let headers = (*SHARED_HEADERS, contents(source.parent().expect("a file has a parent"), is_header));
        let installed: Option<SystemTime> = fs::metadata(self.path()).and_then(|file| file.modified()).ok();
        let key = digest(&(self.path(), self.words(), installed, &flags, &source, text, headers));

        let stem = source.file_stem().expect("a source has a name").display();
        let suffix = if flags.contains(&OsStr::new("-shared")) { ".so" } else { "" };
        let output = lasting_dir("built").join(format!("{stem}-{}-{key:016x}{suffix}", self.name()));
        if !output.exists() {
            let partial = scratch();
            self.build_to(&source, &flags, &partial.join("output"));
            fs::rename(partial.join("output"), &output).expect("cannot move a program into the cache");
        }
        output
    }
}

/// Outside a build script, `cc` has to be told what cargo would tell it. Its default flags are for static libraries.
fn cc_build() -> cc::Build {
    let mut build = cc::Build::new();
    build.target(env!("MONOMP_TARGET")).host(env!("MONOMP_TARGET")).opt_level(0).out_dir(lasting_dir("cc"));
    build.no_default_flags(true).inherit_rustflags(false).cargo_metadata(false).cargo_warnings(false);
    build
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "h")
}

fn contents(directory: &Path, wanted: fn(&Path) -> bool) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| wanted(path)).collect();
    paths.sort();
    paths.iter().filter_map(|path| fs::read(path).ok()).collect()
}

pub(super) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
