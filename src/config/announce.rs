//! What is printed when settings take effect.

use super::Config;
use crate::dialect::Dialect;
use crate::places::{Machine, Shortfall, cpu_list};
use crate::settings::{self, DisplayEnv, PlaceRequest, Reading, Settings};
use crate::sys::{errno::Errno, process::Stream};
use alloc::{format, string::String, vec::Vec};

/// Everything that the variables of this reading call for.
pub fn all(config: &Config, reading: &Reading, machine: &Machine) {
    if reading.environment.is_empty() {
        return;
    }
    let settings = &config.settings;
    if let Some(on) = settings.warnings.filter(|_| reading.sets("KMP_WARNINGS")) {
        crate::report::set_warnings(on);
    }
    let shortfalls = if settings.affinity.quiet { Vec::new() } else { shortfalls(reading, machine) };
    for line in reading.complaints(config.default_team).iter().chain(&shortfalls) {
        warn!("{line}");
    }
    if settings.display_kmp_settings && reading.sets("KMP_SETTINGS") {
        print(&settings::kmp_settings(&effective(config), reading.environment));
    }
    if settings.display_env != DisplayEnv::No && reading.sets("OMP_DISPLAY_ENV") {
        display_env(config, settings.display_env == DisplayEnv::Verbose);
    }
    for line in machine.map.iter().filter(|_| reading.sets("KMP_AFFINITY")) {
        crate::report::say(format_args!("KMP_AFFINITY: {line}"));
    }
}

pub fn shortfalls(reading: &Reading, machine: &Machine) -> Vec<String> {
    let show = |cpus: &[u32]| {
        let list = cpu_list::show(cpus, Dialect::Gnu);
        list.get(..100).map_or(list.clone(), |start| format!("{start}..."))
    };
    let usable = show(&machine.cpus);
    let lines = machine.shortfalls.iter().filter_map(|shortfall| match shortfall {
        Shortfall::EmptySubset => {
            let source = reading.source_of_subset()?;
            Some(format!("{source} selects nothing: expected a part of CPUs {usable}; using all of them"))
        }
        Shortfall::MissingCpus(cpus) => {
            let (source, missing) = (reading.source_of_places()?, show(cpus));
            let instead = if machine.places.count() == 0 { "no binding" } else { "the rest of the list" };
            Some(format!("{source} names CPUs that cannot be used ({missing}): expected {usable}; using {instead}"))
        }
    });
    lines.collect()
}

pub fn display_env(config: &Config, verbose: bool) {
    print(&settings::display_env(&effective(config), verbose));
}

fn print(text: &str) {
    Errno::preserved(|| Stream::Error.write(text.as_bytes()));
}

/// The settings with the machine's answers in place of what was left unset.
fn effective(config: &Config) -> Settings {
    let mut settings = config.settings.clone();
    if settings.num_threads.is_empty() {
        settings.num_threads.push(config.default_team);
    }
    settings.stack_size = Some(config.stack_size());
    if config.places.count() == 0 {
        settings.proc_bind.clear();
        settings.affinity.places = Some(PlaceRequest::CORES);
    } else if config.places.own_policy.is_none() {
        settings.affinity.places = Some(PlaceRequest::Listed(config.places.iter().map(<[u32]>::to_vec).collect()));
    }
    settings
}
