//! The CPU quota of the process's cgroup and its ancestors.

pub use super::super::common::machine::Quota;
use super::sysfs::Reader;
use alloc::{format, string::String};

#[derive(Clone, Copy, PartialEq)]
enum Version {
    One,
    Two,
}

/// The lowest quota.
///
/// The mount table is long and slow to produce, so it is read only if the group is not in its usual directory.
pub fn quota(read: Reader) -> Option<Quota> {
    let Some(groups) = read("/proc/self/cgroup") else {
        // Without /proc, a container's own group is still at the top of the mount.
        return [Version::Two, Version::One].into_iter().find_map(|version| version.limit(read, version.usual())?);
    };
    let (version, group) = own_group(&groups)?;
    // A group outside this cgroup namespace is not under the namespace's mount.
    let inside = !group.split('/').any(|name| name == "..");
    let usual = format!("{}{group}", version.usual());
    let own = inside.then(|| version.limit(read, &usual)).flatten();
    // In version 2, a group has no limit file until its parent hands down the controller.
    let found = own.is_some() || inside && version == Version::Two && read(&format!("{usual}/cgroup.type")).is_some();
    if !found && let Some((mount, below)) = read("/proc/self/mountinfo").and_then(|table| version.mount(&table, group))
    {
        return version.lowest(read, &mount, below);
    }
    let above = group.rsplit_once('/').filter(|_| inside);
    let above = above.and_then(|(parent, _)| version.lowest(read, version.usual(), parent));
    own.flatten().into_iter().chain(above).min()
}

/// How many accounting periods a group has had, and in how many it ran out of quota.
pub fn periods(read: Reader, directory: &str) -> Option<[u64; 2]> {
    let text = read(&format!("{directory}/cpu.stat"))?;
    let count = |name| text.lines().find_map(|line| line.strip_prefix(name))?.parse().ok();
    Some([count("nr_periods ")?, count("nr_throttled ")?])
}

/// The CPU time that a group has used, in nanoseconds.
pub fn usage(read: Reader, directory: &str) -> Option<u64> {
    let text = read(&format!("{directory}/cpu.stat"))?;
    match text.lines().find_map(|line| line.strip_prefix("usage_usec ")) {
        Some(microseconds) => microseconds.parse::<u64>().ok()?.checked_mul(1000),
        None => read(&format!("{directory}/cpuacct.usage"))?.trim().parse().ok(),
    }
}

/// The hierarchy that holds the CPU controller, and our path in it, which is empty at the top.
fn own_group(groups: &str) -> Option<(Version, &str)> {
    let rows = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let first = rows.clone().find(|(controllers, _)| has_cpu(controllers)).map(|(_, path)| (Version::One, path));
    let second = || rows.clone().find(|(controllers, _)| controllers.is_empty()).map(|(_, path)| (Version::Two, path));
    first.or_else(second).map(|(version, path)| (version, path.trim_end_matches('/')))
}

fn has_cpu(list: &str) -> bool {
    list.split(',').any(|name| name == "cpu")
}

impl Version {
    fn usual(self) -> &'static str {
        match self {
            Self::One => "/sys/fs/cgroup/cpu",
            Self::Two => "/sys/fs/cgroup",
        }
    }

    /// One group's limit: `None` if it has no such file, and `Some(None)` if the file sets none.
    fn limit(self, read: Reader, directory: &str) -> Option<Option<Quota>> {
        let text = read(&format!("{directory}/{}", if self == Self::One { "cpu.cfs_quota_us" } else { "cpu.max" }))?;
        let mut words = text.split_ascii_whitespace();
        let thousandths = words.next().and_then(|word| word.parse::<u64>().ok()).and_then(|time| {
            let period: u64 = match self {
                Self::One => read(&format!("{directory}/cpu.cfs_period_us"))?.trim().parse().ok()?,
                Self::Two => words.next().unwrap_or("100000").parse().ok()?,
            };
            (time > 0 && period > 0).then(|| time.saturating_mul(1000).div_ceil(period))
        });
        let thousandths = thousandths.map(|thousandths| thousandths.try_into().unwrap_or(u32::MAX));
        Some(thousandths.map(|thousandths| Quota { thousandths, directory: directory.into() }))
    }

    /// The lowest limit from `group` up to the top of the mount.
    fn lowest(self, read: Reader, mount: &str, group: &str) -> Option<Quota> {
        let groups = core::iter::successors(Some(group), |group| Some(group.rsplit_once('/')?.0));
        groups.filter_map(|group| self.limit(read, &format!("{mount}{group}"))?).min()
    }

    /// The mount that shows most of the group's ancestors, and the group's path below it.
    fn mount<'a>(self, table: &str, group: &'a str) -> Option<(String, &'a str)> {
        let mounts = table.lines().filter_map(|line| {
            let (mount, file_system) = line.split_once(" - ")?;
            let mut about = file_system.split(' ');
            let ours = match (self, about.next()?) {
                (Self::One, "cgroup") => has_cpu(about.nth(1)?),
                (version, kind) => version == Self::Two && kind == "cgroup2",
            };
            let mut paths = mount.split(' ').skip(3).filter(|_| ours).map(unescape);
            let (root, directory) = (paths.next()?, paths.next()?);
            let below = group.strip_prefix(root.trim_end_matches('/'))?;
            let is_below = (below.is_empty() || below.starts_with('/')) && !below.split('/').any(|name| name == "..");
            is_below.then_some((directory, below))
        });
        mounts.max_by_key(|(_, below)| below.len())
    }
}

/// The mount table writes these four characters in octal.
fn unescape(path: &str) -> String {
    path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\")
}
