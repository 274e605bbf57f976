//! Holds the library's constants and layouts against our omp.h and both vendors', as bindgen reads them.
//!
//! `MONOMP_TEST_GCC` and `MONOMP_TEST_CLANG` choose the compilers whose headers stand for the vendors.

use super::{allocators::HANDLES, devices, interop};
use crate::memory::handles;
use crate::memory::traits::{Trait, key, value};
use crate::settings::{ProcBind, ScheduleKind};
use bindgen::callbacks::{EnumVariantValue, ParseCallbacks};
use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::{borrow::ToOwned, boxed::Box, string::String, vec::Vec};

const TYPES: &str = "lock nest_lock depend sched proc_bind sync_hint pause_resource event_handle allocator_handle \
    memspace_handle alloctrait alloctrait_key";
/// Some vendors make these macros, which may hold a cast.
const MACROS: [&str; 3] = ["omp_atv_default", "omp_initial_device", "omp_invalid_device"];

type Constants = BTreeMap<String, i64>;

#[derive(Debug)]
struct Collector(Arc<Mutex<Constants>>);

impl ParseCallbacks for Collector {
    fn enum_variant_name(&self, _: Option<&str>, name: &str, value: EnumVariantValue) -> Option<String> {
        let value = match value {
            EnumVariantValue::Boolean(value) => value.into(),
            EnumVariantValue::Signed(value) => value,
            EnumVariantValue::Unsigned(value) => value as i64,
        };
        self.0.lock().unwrap().insert(name.trim_start_matches("macro_").to_owned(), value);
        None
    }
}

/// A header's enumerators, with `size_of_T` and `align_of_T` for its types.
fn read(header: &str, flags: &[&str]) -> Constants {
    let mut source = format!("#include \"{header}\"\n");
    source += "enum { offset_of_value = __builtin_offsetof(omp_alloctrait_t, value) };\n";
    for name in TYPES.split_whitespace() {
        source +=
            &format!("enum {{ size_of_{name} = sizeof(omp_{name}_t), align_of_{name} = _Alignof(omp_{name}_t) }};\n");
    }
    for name in MACROS {
        source += &format!("#ifdef {name}\nenum : long {{ macro_{name} = (long){name} }};\n#endif\n");
    }
    let constants = Arc::default();
    let builder = bindgen::builder().header_contents("probe.h", &source).detect_include_paths(false).clang_args(flags);
    builder.parse_callbacks(Box::new(Collector(Arc::clone(&constants)))).generate().expect(header);
    std::mem::take(&mut constants.lock().unwrap())
}

/// The omp.h that a compiler finds.
fn header_of(compiler: &str) -> String {
    let chosen = std::env::var(format!("MONOMP_TEST_{}", compiler.to_uppercase())).ok().filter(|line| !line.is_empty());
    let versioned = (9..50).rev().map(|version| format!("{compiler}-{version}"));
    let listing = chosen.into_iter().chain([compiler.to_owned()]).chain(versioned).find_map(|line| {
        let mut words = line.split_whitespace();
        let arguments = ["-fopenmp", "-M", "-include", "omp.h", "-xc", "-"];
        Command::new(words.next()?).args(words).args(arguments).stdin(Stdio::null()).output().ok()
    });
    let listing = String::from_utf8(listing.unwrap_or_else(|| panic!("{compiler} is not installed")).stdout).unwrap();
    listing.split_whitespace().find(|path| path.ends_with("/omp.h")).expect("the compiler has no omp.h").to_owned()
}

struct Vendor {
    name: &'static str,
    /// Our header, as this vendor's compiler sees it.
    ours: Constants,
    theirs: Constants,
}

fn vendors() -> &'static [Vendor; 2] {
    static VENDORS: OnceLock<[Vendor; 2]> = OnceLock::new();
    const OURS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include/omp.h");
    VENDORS.get_or_init(|| {
        // libclang does not know GCC's attribute that names a deallocator.
        let gnu = read(&header_of("gcc"), &["-D__malloc__(deallocator)="]);
        [
            Vendor { name: "GNU", ours: read(OURS, &["-U__clang__"]), theirs: gnu },
            Vendor { name: "LLVM", ours: read(OURS, &[]), theirs: read(&header_of("clang"), &[]) },
        ]
    })
}

/// Whether the library gives two values of a constant the same meaning.
fn are_equivalent(name: &str, one: i64, other: i64) -> bool {
    let alike = match name {
        "omp_default_mem_space" => [handles::NULL_SPACE as i64, handles::DEFAULT_SPACE as i64],
        "omp_atv_all" => [value::DEVICE as i64, value::ALL as i64],
        _ => [one; 2],
    };
    alike.contains(&one) && alike.contains(&other)
}

fn in_rust() -> Constants {
    let mut constants = Constants::new();
    let mut add = |name: &str, value: i64| constants.insert(name.to_lowercase(), value);
    for &(name, value) in key::BY_NAME {
        add(&format!("omp_atk_{name}"), value.into());
    }
    for &(name, value) in value::BY_NAME {
        add(&format!("omp_atv_{name}"), value as i64);
    }
    for &(name, value) in HANDLES {
        add(&name.replace("omp_target", "llvm_omp_target"), value as i64);
    }
    for (name, value) in interop::PROPERTIES.iter().zip(1..) {
        add(&format!("omp_ipr_{}", name.to_str().unwrap()), -value);
    }
    for kind in [ScheduleKind::Static, ScheduleKind::Dynamic, ScheduleKind::Guided, ScheduleKind::Auto] {
        add(&format!("omp_sched_{kind:?}"), kind as i64);
    }
    for policy in [ProcBind::False, ProcBind::True, ProcBind::Primary, ProcBind::Close, ProcBind::Spread] {
        add(&format!("omp_proc_bind_{policy:?}"), policy as i64);
    }
    add("ompx_gnu_pinned_mem_alloc", handles::PINNED_ALLOCATOR as i64);
    add("omp_initial_device", crate::device::INITIAL_DEVICE.into());
    add("omp_control_tool_notool", crate::ompt::NO_TOOL.into());
    add("omp_control_tool_nocallback", crate::ompt::NO_CALLBACK.into());
    add("omp_irc_empty", interop::EMPTY.into());
    add("omp_irc_out_of_range", interop::OUT_OF_RANGE.into());
    add("size_of_alloctrait", size_of::<Trait>() as i64);
    add("align_of_alloctrait", align_of::<Trait>() as i64);
    add("offset_of_value", core::mem::offset_of!(Trait, value) as i64);
    add("size_of_allocator_handle", size_of::<usize>() as i64);
    add("size_of_memspace_handle", size_of::<usize>() as i64);
    constants
}

#[test]
fn our_header_agrees_with_each_vendors() {
    for Vendor { name: vendor, ours, theirs } in vendors() {
        let shared: Vec<_> = theirs.iter().filter_map(|(name, &value)| Some((name, *ours.get(name)?, value))).collect();
        assert!(shared.len() > 80, "only {} names are shared with {vendor}'s header", shared.len());
        for (name, ours, theirs) in shared {
            assert!(are_equivalent(name, ours, theirs), "{name} is {ours}, but {theirs} in {vendor}'s header");
        }
    }
}

#[test]
fn the_library_agrees_with_every_header() {
    let invalid_devices = [devices::GNU_INVALID_DEVICE, devices::LLVM_INVALID_DEVICE];
    for (Vendor { name: vendor, ours, theirs }, invalid_device) in vendors().iter().zip(invalid_devices) {
        let mut constants = in_rust();
        constants.insert("omp_invalid_device".into(), invalid_device.into());
        for (name, value) in constants {
            let in_ours = ours.get(&name).unwrap_or_else(|| panic!("our header lacks {name}"));
            for &declared in [in_ours].into_iter().chain(theirs.get(&name)) {
                assert!(are_equivalent(&name, value, declared), "{name} is {value}, but {declared} for {vendor}");
            }
        }
    }
}

#[test]
fn every_declared_handle_is_known() {
    for (name, &handle) in vendors().iter().flat_map(|vendor| vendor.ours.iter().chain(&vendor.theirs)) {
        assert!(!name.ends_with("_mem_alloc") || handles::is_predefined_allocator(handle as usize), "{name}");
        assert!(!name.ends_with("_mem_space") || handles::is_space(handle as usize), "{name}");
    }
}

#[test]
fn locks_fit_in_every_headers_types() {
    use crate::lock::{OmpLock, OmpNestLock};
    use core::alloc::Layout;
    for header in vendors().iter().flat_map(|vendor| [&vendor.ours, &vendor.theirs]) {
        for (name, layout) in [("lock", Layout::new::<OmpLock>()), ("nest_lock", Layout::new::<OmpNestLock>())] {
            assert!(layout.size() as i64 <= header[&format!("size_of_{name}")], "{name} is too large");
            assert!(layout.align() as i64 <= header[&format!("align_of_{name}")], "{name} is too strictly aligned");
        }
    }
}
