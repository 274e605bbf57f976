use crate::settings::tests::seeded;
use crate::sys::cgroup::quota;
use alloc::{string::String, vec::Vec};
use core::cell::RefCell;
use proptest::prelude::*;

const GROUPS: &str = "/proc/self/cgroup";
const MOUNTS: &str = "/proc/self/mountinfo";

/// The quota, and the files that were tried.
fn trace(files: &[(&str, &str)]) -> (Option<u32>, Vec<String>) {
    let tried = RefCell::new(Vec::new());
    let found = quota(&|path| {
        tried.borrow_mut().push(path.into());
        files.iter().find(|(name, _)| *name == path).map(|(_, text)| format!("{text}\n"))
    });
    (found.map(|quota| quota.thousandths), tried.take())
}

#[test]
fn the_usual_container_costs_two_small_files() {
    let (quota, tried) = trace(&[(GROUPS, "0::/"), ("/sys/fs/cgroup/cpu.max", "150000 100000")]);
    assert_eq!((quota, tried.len()), (Some(1500), 2));
    let (quota, tried) =
        trace(&[(GROUPS, "3:cpuset:/a\n1:cpu:/\n0::/"), ("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1")]);
    assert_eq!((quota, tried.len()), (None, 2));
}

#[test]
fn a_group_without_the_controller_still_has_its_ancestors_limits() {
    let (quota, tried) = trace(&[
        (GROUPS, "0::/a/b"),
        ("/sys/fs/cgroup/a/b/cgroup.type", "domain"),
        ("/sys/fs/cgroup/a/cpu.max", "1 3"),
    ]);
    assert_eq!(quota, Some(334));
    assert!(!tried.contains(&MOUNTS.into()));
}

#[test]
fn a_container_that_mounts_only_its_own_group() {
    let mounts = "31 20 0:26 /docker/ab /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n\
                  32 20 0:27 /docker/a /wrong ro - cgroup cgroup rw,cpu,cpuacct\n\
                  33 20 0:27 /docker/ab /my\\040groups ro master:9 - cgroup cgroup rw,cpuacct,cpu";
    let files = [
        (GROUPS, "5:cpuacct,cpu:/docker/ab/job:1\n0::/other"),
        (MOUNTS, mounts),
        ("/my groups/job:1/cpu.cfs_quota_us", "-1"),
        ("/my groups/cpu.cfs_quota_us", "125000"),
        ("/my groups/cpu.cfs_period_us", "50000"),
    ];
    assert_eq!(trace(&files).0, Some(2500));
}

#[test]
fn version_two_mounted_elsewhere() {
    let mounts = (MOUNTS, "30 20 0:26 / /cg rw - cgroup2 none rw");
    assert_eq!(trace(&[(GROUPS, "0::/a"), mounts, ("/cg/a/cpu.max", "200000 100000")]).0, Some(2000));
}

#[test]
fn missing_and_strange_files() {
    let top = ("/sys/fs/cgroup/cpu.max", "300000 100000");
    assert_eq!(trace(&[]).0, None);
    assert_eq!(trace(&[top]).0, Some(3000), "no /proc");
    assert_eq!(trace(&[(GROUPS, "0::/hosts/path"), top]).0, Some(3000), "no mount table");
    assert_eq!(
        trace(&[(GROUPS, "0::/../outside"), (MOUNTS, "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 x rw"), top]).0,
        None
    );
    for text in ["", "max", "0 100000", "5 0", "-1 100000", "a b"] {
        assert_eq!(trace(&[(GROUPS, "0::/"), (top.0, text)]).0, None, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_lowest_limit_on_the_way_up_counts(
        limits in proptest::collection::vec(proptest::option::of((1000..10_000_000u64, 1000..1_000_000u64)), 1..6),
        first_version: bool,
    ) {
        let path = |depth| "/g".repeat(depth);
        let controllers = if first_version { "cpu,cpuacct" } else { "" };
        let mut files = vec![(String::from(GROUPS), format!("1:{controllers}:{}", path(limits.len() - 1)))];
        for (depth, limit) in limits.iter().enumerate() {
            let (time, period) = limit.map_or((None, 100_000), |(time, period)| (Some(format!("{time}")), period));
            if first_version {
                let prefix = format!("/sys/fs/cgroup/cpu{}/cpu.cfs", path(depth));
                files.push((format!("{prefix}_quota_us"), time.unwrap_or("-1".into())));
                files.push((format!("{prefix}_period_us"), format!("{period}")));
            } else {
                files.push((format!("/sys/fs/cgroup{}/cpu.max", path(depth)), format!("{} {period}", time.unwrap_or("max".into()))));
            }
        }
        let found = trace(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>()).0;
        let whole_cpus = limits.iter().flatten().map(|(time, period)| time.div_ceil(*period) as u32).min();
        prop_assert_eq!(found.map(|thousandths| thousandths.div_ceil(1000)), whole_cpus);
    }
}
