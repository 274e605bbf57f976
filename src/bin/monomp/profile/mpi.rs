//! A process's rank in an MPI job, which is known without MPI from what the job's launcher sets.

use super::format::RANK_VARIABLES;
use std::path::{Path, PathBuf};

/// `None` outside a job, and in a job of one process.
pub fn rank(variable: impl Fn(&str) -> Option<String>) -> Option<u32> {
    let number = |name: &str| variable(name)?.trim().parse::<u32>().ok();
    let (name, rank, size) =
        RANK_VARIABLES.iter().find_map(|&[rank, size]| Some((rank, number(rank)?, number(size))))?;
    // Slurm also gives a rank to a batch script, which is no step of a job.
    size.map_or(name != "SLURM_PROCID", |size| size > 1).then_some(rank)
}

/// `report.rank3.json` for `report.json`. A device or a pipe keeps its name, since all ranks can write to it.
pub fn own_file(path: &Path, rank: u32) -> PathBuf {
    let is_shared = path.parent().is_some_and(|it| it == "/dev" || it == "/dev/fd")
        || path.metadata().is_ok_and(|found| !found.is_file());
    let Some(mut name) = path.file_stem().filter(|_| !is_shared).map(ToOwned::to_owned) else { return path.into() };
    name.push(format!(".rank{rank}"));
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_job_of_several_processes_has_ranks() {
        for (variables, expected) in [
            ("OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 SLURM_PROCID=0", Some(3)),
            ("PMI_RANK=0 PMI_SIZE=1", None),
            ("PMIX_RANK=0", Some(0)),
            ("SLURM_PROCID=0", None),
            ("SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=8", Some(2)),
            ("PMI_RANK=../x", None),
        ] {
            let find = |name: &str| variables.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
            assert_eq!(rank(|name| find(name).map(String::from)), expected, "{variables}");
        }
    }

    #[test]
    fn the_rank_goes_before_the_extension() {
        let files = ["a.b/report.json", "report", "/dev/stdout"].map(|path| own_file(Path::new(path), 3));
        assert_eq!(files, ["a.b/report.rank3.json", "report.rank3", "/dev/stdout"].map(PathBuf::from));
    }
}
