//! What a benchmark's results say of the machine.

fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

pub fn processor() -> Option<String> {
    let processors = read("/proc/cpuinfo");
    processors.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()))
}

pub fn kernel() -> String {
    read("/proc/sys/kernel/osrelease").trim().to_owned()
}

pub fn load_average() -> Option<f64> {
    read("/proc/loadavg").split(' ').next()?.parse().ok()
}
