use super::{complaints, read, with_reading};
use crate::settings::table::variables;
use crate::settings::*;
use alloc::{string::String, vec::Vec};

/// A clean value for each variable that is not taken verbatim. None is the default.
pub const SAMPLES: [&str; 39] = [
    "OMP_NUM_THREADS=4,2",
    "MONOMP_MAX_THREADS=3",
    "OMP_DYNAMIC=true",
    "OMP_THREAD_LIMIT=9",
    "KMP_ALL_THREADS=12",
    "KMP_DEVICE_THREAD_LIMIT=all",
    "OMP_NUM_TEAMS=5",
    "OMP_TEAMS_THREAD_LIMIT=7",
    "MONOMP_SHARE_WORKERS=true",
    "MONOMP_STRICT_THREADS=true",
    "MONOMP_BALANCE=true",
    "MONOMP_BALANCE_PERIOD=20",
    "GOMP_CPU_AFFINITY=0 3,4-15:2",
    "OMP_PLACES={0:4,!2}:3:4,!{4,5,7}",
    "OMP_PROC_BIND=spread,close",
    "KMP_AFFINITY=granularity=fine,proclist=[3,0-1,{4,5}],explicit",
    "KMP_HW_SUBSET=1s,4c@2,1t",
    "KMP_TEAMS_PROC_BIND=close",
    "OMP_DISPLAY_AFFINITY=true",
    "OMP_NESTED=true",
    "OMP_MAX_ACTIVE_LEVELS=3",
    "KMP_LIBRARY=turnaround",
    "OMP_WAIT_POLICY=passive",
    "GOMP_SPINCOUNT=10k",
    "KMP_BLOCKTIME=200us",
    "GOMP_STACKSIZE=4096",
    "OMP_STACKSIZE=16M",
    "KMP_STACKSIZE=1g",
    "OMP_SCHEDULE=monotonic:guided,4",
    "OMP_CANCELLATION=true",
    "KMP_DETERMINISTIC_REDUCTION=true",
    "OMP_MAX_TASK_PRIORITY=10",
    "OMP_ALLOCATOR=omp_large_cap_mem_space:alignment=16,pinned=true",
    "OMP_DEFAULT_DEVICE=2",
    "OMP_TARGET_OFFLOAD=mandatory",
    "OMP_DISPLAY_ENV=verbose",
    "KMP_SETTINGS=1",
    "KMP_WARNINGS=off",
    "OMP_TOOL=disabled",
];

fn listed(value: &str) -> Vec<Vec<u32>> {
    match read(&[value]).affinity.places {
        Some(PlaceRequest::Listed(list) | PlaceRequest::InTurn { list, .. }) => list,
        other => panic!("{value} gave {other:?}"),
    }
}

#[test]
fn every_variable_has_a_sample_that_changes_something() {
    for variable in variables().filter(|variable| matches!(variable.parse, table::Parser::Words(_))) {
        let sample = SAMPLES.iter().find(|sample| sample.split('=').next() == Some(variable.name));
        match variable.name {
            name @ ("KMP_DUPLICATE_LIB_OK" | "KMP_INIT_AT_FORK") => {
                assert_eq!(read(&[&format!("{name}=FALSE")]), Settings::default());
            }
            "OMP_DEBUG" => assert!(complaints(&["OMP_DEBUG=enabled"])[0].contains("OMPD")),
            name => assert_ne!(read(&[sample.expect(name)]), Settings::default()),
        }
    }
}

#[test]
fn empty_means_unset() {
    for variable in variables() {
        for value in ["", " ", "\r", "\"\"", "''\r", "\" \""] {
            assert_eq!(read(&[&format!("{}={value}", variable.name)]), Settings::default(), "{}", variable.name);
        }
    }
}

#[test]
fn a_variable_loses_only_to_one_that_is_applied_later() {
    for (index, variable) in variables().enumerate() {
        for winner in variable.loses_to {
            assert!(variables().skip(index + 1).any(|later| later.name == *winner), "{} {winner}", variable.name);
        }
    }
}

#[test]
fn a_wrong_value_gets_one_line_and_changes_nothing() {
    let wrong = [
        ("OMP_NUM_THREADS", "0|-1|abc|500m|2.5|1 6|4,,2|4,x|32769|99999999999999999999|4294967297|0x10"),
        ("OMP_DYNAMIC", "2|truely|true,false"),
        ("OMP_THREAD_LIMIT", "0|-3|many"),
        ("OMP_STACKSIZE", "0|M|16Q|16MM|-16M|2T|99999999999999999999G|unlimited"),
        ("KMP_BLOCKTIME", "-1|soon|3 days"),
        ("GOMP_SPINCOUNT", "-1|3q"),
        ("OMP_SCHEDULE", "fast|dynamic,-1|dynamic,4,5|dynamic,2147483648|simd:static|monotonic:|,4"),
        ("OMP_PROC_BIND", "cores|true,close|close,false|close spread"),
        ("OMP_PLACES", "corez|cores(0)|cores(|{}|{0|{0,!0}|{0}:0|{1}:3:-1|{32768}|!{0}|{0}{1}|{0}:2000000000"),
        ("OMP_PLACES", "{0:2000000000}|{0:32768}:32768:0|{0}:32768:0,{0}|{0:2:2000000000}|{3-1}|{0}:2:32768"),
        ("GOMP_CPU_AFFINITY", "a|0-|3-1|0-4:0|0-2000000000|0-32767 0|0]"),
        (
            "KMP_AFFINITY",
            "tight|explicit|compact,scatter|compact,1,0,2|granularity=atom,compact|proclist=[],explicit|1",
        ),
        ("KMP_HW_SUBSET", "2|0c|2q|1s,2s|2t:intel_core|4c,2c:intel_atom|1c@"),
        ("OMP_ALLOCATOR", "111|omp_default_mem_alloc_xyz|omp_default_mem_alloc:pinned=true|omp_const_mem_space:"),
        ("OMP_ALLOCATOR", "omp_const_mem_space:alignment=3|omp_const_mem_space:fallback=allocator_fb"),
        ("OMP_TARGET_OFFLOAD", "disable|mandatorynot"),
    ];
    for (name, value) in wrong.iter().flat_map(|(name, values)| values.split('|').map(move |value| (name, value))) {
        let entry = format!("{name}={value}");
        let [line] = &complaints(&[&entry])[..] else { panic!("{entry} did not get one line") };
        assert!(line.starts_with(&format!("{name}=\"{value}\" is not valid: expected ")), "{line}");
        assert_eq!(with_reading(&[&entry], |reading| reading.settings), Settings::default(), "{entry}");
    }
}

#[test]
fn a_complaint_says_what_is_used_instead() {
    let instead = |environment: &[&str]| String::from(complaints(environment)[0].split_once("; using ").unwrap().1);
    assert_eq!(instead(&["OMP_NUM_THREADS=a\nb"]), "6");
    assert_eq!(instead(&["OMP_MAX_ACTIVE_LEVELS=1000"]), "255");
    assert_eq!(instead(&["OMP_STACKSIZE=big", "GOMP_STACKSIZE=2048"]), "2M");
    assert_eq!(instead(&["OMP_PLACES=big", "OMP_PROC_BIND=close"]), "cores");
    assert_eq!(instead(&["OMP_WAIT_POLICY=lazy", "KMP_BLOCKTIME=5"]), "KMP_BLOCKTIME");
    assert!(complaints(&[&format!("OMP_NUM_THREADS={}", "1,".repeat(256))])[0].len() < 300);
}

#[test]
fn the_stated_variable_wins_a_conflict() {
    let cases = [
        ("GOMP_STACKSIZE=1024", "OMP_STACKSIZE=2M"),
        ("OMP_STACKSIZE=2M", "KMP_STACKSIZE=3M"),
        ("KMP_LIBRARY=turnaround", "OMP_WAIT_POLICY=passive"),
        ("OMP_WAIT_POLICY=active", "GOMP_SPINCOUNT=100"),
        ("GOMP_SPINCOUNT=100", "KMP_BLOCKTIME=1"),
        ("OMP_NESTED=true", "OMP_MAX_ACTIVE_LEVELS=1"),
        ("OMP_NUM_THREADS=4", "KMP_LIBRARY=serial"),
        ("GOMP_CPU_AFFINITY=0-3", "OMP_PLACES=cores"),
        ("GOMP_CPU_AFFINITY=0-3", "OMP_PROC_BIND=false"),
        ("OMP_PLACES=cores", "OMP_PROC_BIND=false"),
        ("OMP_PLACES=cores", "KMP_AFFINITY=disabled"),
        ("OMP_PROC_BIND=false", "KMP_AFFINITY=scatter"),
    ];
    for (loser, winner) in cases {
        assert_eq!(read(&[winner, loser]), read(&[winner]), "{loser} {winner}");
        let conflicts: Vec<String> = with_reading(&[loser, winner], |reading| reading.conflicts().collect());
        let (name, value) = loser.split_once('=').unwrap();
        let winner = winner.split_once('=').unwrap().0;
        assert_eq!(conflicts, [format!("{name}=\"{value}\" conflicts with {winner}, which wins")]);
    }
}

#[test]
fn a_limit_below_the_team_size_is_a_conflict() {
    let environment = ["OMP_NUM_THREADS=7", "OMP_THREAD_LIMIT=5", "MONOMP_MAX_THREADS=3"];
    let conflicts: Vec<String> = with_reading(&environment, |reading| reading.conflicts().collect());
    assert_eq!(conflicts, ["OMP_NUM_THREADS=\"7\" conflicts with MONOMP_MAX_THREADS, which wins"]);
}

#[test]
fn variables_that_agree_do_not_conflict() {
    for pair in [
        ["OMP_STACKSIZE=16M", "GOMP_STACKSIZE=16384"],
        ["OMP_WAIT_POLICY=passive", "KMP_BLOCKTIME=0"],
        ["OMP_PLACES=cores", "KMP_AFFINITY=verbose"],
        ["OMP_NUM_THREADS=4", "OMP_THREAD_LIMIT=4"],
        ["OMP_PROC_BIND=close", "GOMP_CPU_AFFINITY=0-3"],
        ["OMP_NUM_THREADS=4", "KMP_LIBRARY=throughput"],
    ] {
        assert_eq!(with_reading(&pair, |reading| reading.conflicts().count()), 0, "{pair:?}");
    }
}

#[test]
fn lists_turn_nesting_on() {
    let levels = |environment: &[&str]| read(environment).max_active_levels;
    assert_eq!(levels(&["OMP_NUM_THREADS=4,"]), 1);
    assert_eq!(levels(&["OMP_NUM_THREADS=4,2"]), MAX_ACTIVE_LEVELS);
    assert_eq!(levels(&["OMP_PROC_BIND=spread,close"]), MAX_ACTIVE_LEVELS);
    assert_eq!(levels(&["OMP_NUM_THREADS=4,2", "OMP_NESTED=false"]), 1);
    assert_eq!(levels(&["OMP_NESTED=false", "OMP_MAX_ACTIVE_LEVELS=3"]), 3);
    assert_eq!(levels(&["OMP_MAX_ACTIVE_LEVELS=2147483647"]), MAX_ACTIVE_LEVELS);
}

#[test]
fn sizes_and_times_take_the_usual_units() {
    for value in ["16M", "16MB", "16 m", "16MiB", "16Mi", "16384", "16384k", "16777216B", "0.015625G", "+16M"] {
        assert_eq!(read(&[&format!("OMP_STACKSIZE={value}")]).stack_size, Some(16 << 20), "{value}");
    }
    assert_eq!(read(&["KMP_STACKSIZE=1048576"]).stack_size, Some(1 << 20));
    assert_eq!(read(&["OMP_STACKSIZE=1"]).stack_size, Some(64 << 10));
    for (entry, nanoseconds) in [
        ("KMP_BLOCKTIME=0", 0),
        ("KMP_BLOCKTIME=200", 200_000_000),
        ("KMP_BLOCKTIME=0.5ms", 500_000),
        ("KMP_BLOCKTIME=2147483647", u64::MAX),
        ("GOMP_SPINCOUNT=2k", 50_000),
        ("GOMP_SPINCOUNT=INFINITY", u64::MAX),
        ("KMP_LIBRARY=turnaround", u64::MAX),
    ] {
        assert_eq!(read(&[entry]).wait, WaitPolicy::SpinFor(nanoseconds), "{entry}");
    }
}

#[test]
fn libomps_own_schedules_are_read() {
    assert_eq!(read(&["OMP_SCHEDULE=static_steal,14"]), read(&["OMP_SCHEDULE=dynamic,14"]));
    assert_eq!(read(&["OMP_SCHEDULE=trapezoidal"]).schedule.unwrap().kind, ScheduleKind::Trapezoidal);
}

#[test]
fn place_lists_have_intervals_and_exclusion() {
    assert_eq!(listed("OMP_PLACES={0:2}:3:4"), [[0, 1], [4, 5], [8, 9]]);
    assert_eq!(listed("OMP_PLACES={7,6}:4:-2,!{2,3}"), [[6, 7], [4, 5], [0, 1]]);
    assert_eq!(listed("OMP_PLACES={!4,0:4:2},{9:3:-3},{1-3}"), [[0, 2, 6], [3, 6, 9], [1, 2, 3]]);
    assert_eq!(listed("OMP_PLACES=5,1:3,!2,5"), [[5], [1], [3], [5]]);
    assert_eq!(listed("OMP_PLACES={0}:32768").len(), MAX_PLACES as usize);
    assert_eq!(listed("GOMP_CPU_AFFINITY=0 3 1-2 4-9:2"), [[0], [3], [1], [2], [4], [6], [8]]);
    assert_eq!(listed("KMP_AFFINITY=explicit,proclist=[4-0:-2,{1,3}]"), [&[4][..], &[2], &[0], &[1, 3]]);
}

#[test]
fn a_list_costs_the_same_written_out_as_in_an_interval() {
    let written_out = ["{0:1024}"; 2048].join(",");
    assert_eq!(listed(&format!("OMP_PLACES={written_out}")), listed("OMP_PLACES={0:1024}:2048:0"));
    assert_eq!(complaints(&["OMP_PLACES={0:1024}:2048:0,0"]).len(), 1);
}

#[test]
fn allocators_are_numbered_as_in_the_header() {
    assert_eq!(read(&["OMP_ALLOCATOR=omp_cgroup_mem_alloc"]).allocator, 6);
    assert_eq!(read(&["OMP_ALLOCATOR=omp_default_mem_space"]).allocator_traits, Some((0, vec![])));
    let traits = "OMP_ALLOCATOR=omp_high_bw_mem_space:pool_size=1M,fallback=allocator_fb,fb_data=omp_low_lat_mem_alloc";
    assert_eq!(read(&[traits]).allocator_traits, Some((3, vec![(4, 1 << 20), (5, 14), (6, 5)])));
}

#[test]
fn formats_and_file_names_keep_their_case_and_commas() {
    assert_eq!(read(&["OMP_AFFINITY_FORMAT=\" T%n,\"\r"]).affinity_format.unwrap(), b" T%n,");
    assert_eq!(read(&["MONOMP_PROFILE='/My Files/A #1,'\r"]).profile.unwrap().as_bytes(), b"/My Files/A #1,");
    let entries = [Entry { name: b"MONOMP_TRACE", value: b"caf\xe9" }];
    assert_eq!(Reading::new(Settings::default(), &entries).settings.trace.unwrap().as_bytes(), b"caf\xe9");
}

#[test]
fn the_suffix_for_all_devices_includes_the_host() {
    assert_eq!(read(&["OMP_NUM_THREADS_ALL=3"]).num_threads, [3]);
    assert_eq!(read(&["OMP_NUM_THREADS_ALL=3", "OMP_NUM_THREADS=2"]).num_threads, [2]);
    assert_eq!(read(&["OMP_NUM_THREADS_DEV=3"]), Settings::default());
}
