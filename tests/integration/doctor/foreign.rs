//! Windows and macOS files, as clang and lld make them. Nothing runs them, so they need no system's libraries.

use super::{Report, doctor};
use crate::common::{self, Compiler, Run, Scratch};
use crate::trees;
use std::fs;
use std::path::{Path, PathBuf};

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const ARM_MAC: &str = "arm64-apple-macos11";
const INTEL_MAC: &str = "x86_64-apple-macos11";

const VCOMP: &str = "API void _vcomp_fork(void) {} API void omp_get_thread_num(void) {}";
const LIBOMP: &str =
    "API void __kmpc_fork_call(void) {} API void __kmp_fork_call(void) {} API void omp_get_thread_num(void) {}";
const USER: &str = "void omp_get_thread_num(void); API void work(void) { omp_get_thread_num(); }
    void __delayLoadHelper2(void) {}";

/// Builds a library below `root`. For Windows, its import library is left beside it.
fn build(root: &Scratch, target: &str, path: &str, source: &str, flags: &[&str]) -> PathBuf {
    let source = root.write(format!("{path}.c"), source);
    let own: &[&str] = if target.contains("windows") {
        &["-DAPI=__declspec(dllexport)", "-Wl,/noentry"]
    } else {
        &["-DAPI=", "-Wl,-undefined,dynamic_lookup"]
    };
    let mut clang = Compiler::Clang.command();
    clang.arg(format!("--target={target}")).args(["-fuse-ld=lld", "-shared", "-nostdlib"]).args(own).arg(source);
    clang.args(flags).args(["-o", path]).current_dir(&**root).run().success();
    root.join(path)
}

fn fat(parts: [(u32, &Path); 2]) -> Vec<u8> {
    const ALIGNMENT: u32 = 14;
    let (mut header, mut body) = (vec![0xcafe_babe, 2], Vec::new());
    for (processor, path) in parts {
        let bytes = fs::read(path).unwrap();
        header.extend([processor, 0, (1 << ALIGNMENT) + body.len() as u32, bytes.len() as u32, ALIGNMENT]);
        body.extend(bytes);
        body.resize(body.len().next_multiple_of(1 << ALIGNMENT), 0);
    }
    header.resize((1 << ALIGNMENT) / 4, 0);
    header.into_iter().flat_map(u32::to_be_bytes).chain(body).collect()
}

/// The runtime that `file` would load, from `root` if it is below that.
fn runtime_of(root: &Path, file: &Path) -> String {
    let report = Report::of(&mut doctor([file]), 0);
    let path = Path::new(report.column("runtimes", "path")[0]);
    path.strip_prefix(root.canonicalize().unwrap()).unwrap_or(path).to_str().unwrap().into()
}

#[test]
fn dlls_are_found_in_pythons_order_and_in_any_case() {
    let root = common::scratch();
    root.write("python.exe", "");
    let beside_package = "Lib/site-packages/solver_cpu.libs/VCOMP140.DLL";
    let runtime = build(&root, WINDOWS, beside_package, VCOMP, &[]);
    let imports = ["Lib/site-packages/solver_cpu.libs/VCOMP140.lib"];
    let user = build(&root, WINDOWS, "Lib/site-packages/solver/_core.pyd", USER, &imports);
    let stranger = build(&root, WINDOWS, "Lib/site-packages/booster/lib/booster.dll", USER, &imports);
    assert_eq!(runtime_of(&root, &user), beside_package);
    assert_eq!(runtime_of(&root, &stranger), r"C:\Windows\System32\vcomp140.dll");

    let report = Report::of(&mut doctor([&*root]), 1);
    assert_eq!(report.vendors(), ["Microsoft", "Microsoft"]);
    assert_eq!(report.column("runtimes", "format"), ["PE", "PE"]);
    assert_eq!(report.problems(), ["system_runtime", "two_pools"]);

    for earlier in ["vcomp140.dll", "Lib/site-packages/solver/vcomp140.dll"] {
        fs::copy(&runtime, root.join(earlier)).unwrap();
        assert_eq!(runtime_of(&root, &user), earlier);
    }

    // A directory that is used on this system is judged by this system's files.
    Report::of(&mut doctor([&*root]), 1);
    fs::copy(common::library(), root.join("libgomp.so.1")).unwrap();
    Report::of(&mut doctor([&*root]), 0);
}

#[test]
fn a_delay_import_counts_and_a_forwarder_is_no_second_runtime() {
    let root = common::scratch();
    build(&root, WINDOWS, "libomp.dll", LIBOMP, &[]);
    let forwards = ["__kmpc_fork_call", "omp_get_thread_num"].map(|name| format!("-Wl,/export:{name}=libomp.{name}"));
    build(&root, WINDOWS, "libiomp5md.dll", "", &[&forwards[0], &forwards[1]]);
    let user = build(&root, WINDOWS, "math.dll", USER, &["libiomp5md.lib", "-Wl,/delayload:libiomp5md.dll"]);
    assert_eq!(runtime_of(&root, &user), "libomp.dll");
    assert_eq!(Report::of(&mut doctor([&*root]), 0).chain("LLVM"), ["math.dll", "libiomp5md.dll"]);

    build(&root, WINDOWS, "libiomp5md.dll", LIBOMP, &[]);
    assert_eq!(Report::of(&mut doctor([&*root]), 1).problems(), ["error_15", "two_pools"]);
    fs::remove_file(root.join("libiomp5md.dll")).unwrap();
    assert_eq!(Report::of(&mut doctor([&user]), 0).problems(), ["missing_library"]);
}

#[test]
fn dylibs_are_found_as_dyld_finds_them_and_identical_ones_are_two() {
    let root = common::scratch();
    let name = "-Wl,-install_name,@loader_path/.dylibs/libomp.dylib";
    for package in ["one", "other"] {
        let runtime = format!("{package}/.dylibs/libomp.dylib");
        build(&root, ARM_MAC, &runtime, LIBOMP, &[name]);
        let user = build(&root, ARM_MAC, &format!("{package}/_core.so"), USER, &[&runtime]);
        assert_eq!(runtime_of(&root, &user), runtime);
    }
    trees::copy(&root.join("one/.dylibs/libomp.dylib"), &root.join("other/.dylibs/libomp.dylib"));
    assert_eq!(Report::of(&mut doctor([&*root]), 1).problems(), ["error_15", "two_pools"]);

    let runtime = build(&root, ARM_MAC, "lib/libomp.dylib", LIBOMP, &["-Wl,-install_name,@rpath/libomp.dylib"]);
    let flags = ["lib/libomp.dylib", "-Wl,-rpath,/opt/homebrew/opt/libomp/lib", "-Wl,-rpath,@loader_path/../lib"];
    let user = build(&root, ARM_MAC, "booster/booster.dylib", USER, &flags);
    assert_eq!(runtime_of(&root, &user), "lib/libomp.dylib");
    fs::remove_file(runtime).unwrap();
    assert_eq!(runtime_of(&root, &user), "/opt/homebrew/opt/libomp/lib/libomp.dylib");
}

#[test]
fn only_runtimes_for_one_system_and_machine_conflict() {
    let root = common::scratch();
    let arm = build(&root, ARM_MAC, "arm/libomp.dylib", LIBOMP, &[]);
    let intel = build(&root, INTEL_MAC, "intel/libomp.dylib", LIBOMP, &[]);
    build(&root, WINDOWS, "64/vcomp140.dll", VCOMP, &[]);
    build(&root, "i686-pc-windows-msvc", "32/vcomp140.dll", VCOMP, &[]);
    let report = Report::of(&mut doctor([&*root]), 0);
    assert_eq!((report.vendors().len(), report.problems().len()), (4, 0));

    let both = root.write("fat/libomp.dylib", fat([(0x100_0007, &intel), (0x100_000c, &arm)]));
    for thin in [arm, intel] {
        assert_eq!(Report::of(&mut doctor([&both, &thin]), 1).problems(), ["error_15", "two_pools"]);
    }
}

#[test]
fn cut_files_are_named_and_lookalikes_are_not() {
    let root = common::scratch();
    for (target, path) in [(WINDOWS, "cut.dll"), (ARM_MAC, "cut.dylib")] {
        let bytes = fs::read(build(&root, target, path, LIBOMP, &[])).unwrap();
        root.write(path, &bytes[..bytes.len() / 2]);
    }
    root.write("Main.class", b"\xca\xfe\xba\xbe\0\0\0\x3d and the rest");
    root.write("notes.txt", "MZ is the code for Mozambique");
    let report = Report::of(&mut doctor([&*root]), 0);
    let reasons = report.column("skipped", "reason");
    assert!(reasons.len() == 2 && reasons.iter().all(|reason| reason.contains("truncated or damaged")), "{reasons:?}");
}

#[test]
fn adopt_leaves_another_systems_files_alone() {
    let root = common::scratch();
    build(&root, WINDOWS, "vcomp140.dll", VCOMP, &[]);
    build(&root, ARM_MAC, "libomp.dylib", LIBOMP, &[]);
    let before = trees::snapshot(&root);
    common::monomp().arg("adopt").arg(&*root).run().success();
    assert_eq!(trees::snapshot(&root), before);

    root.write(".monomp/libgomp-monomp-0.dll", "");
    let refusal = common::monomp().arg("restore").arg(&*root).run().exits_with(2);
    assert!(refusal.stderr.contains("was adopted on Windows"), "{refusal}");
}
