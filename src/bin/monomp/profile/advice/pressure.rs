//! Teams that are short of CPUs, and who has the CPUs instead.

use super::{Finding, Kind, Subject};
use crate::profile::pool::{Pool, Pressure};
use crate::profile::regions;
use crate::terminal::{duration, percent, plural};

/// OpenBLAS's threads spin for two to this power cycles after each call. It takes no less.
const OPENBLAS_TIMEOUT: &str = "OPENBLAS_THREAD_TIMEOUT=4";
/// The process's other threads are mentioned beside other jobs if they account for this share of the waiting.
const LESSER_CAUSE: f64 = 0.2;

fn with_size(kind: Kind, threads: u32, text: String) -> Finding {
    Finding {
        threads: Some(threads),
        variables: vec![format!("OMP_NUM_THREADS={threads}")],
        ..Finding::new(kind, text)
    }
}

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let pool = subject.pool;
    let waited = percent(pool.cpu_wait_share.unwrap_or(0.0));
    let found = match pool.pressure.filter(|_| pool.largest_team > 1) {
        None => vec![],
        Some(Pressure::Throttled) => vec![throttled(pool)],
        Some(Pressure::Oversubscribed) => {
            let callers = pool.busy_threads.div_ceil(pool.largest_team);
            let threads = (pool.cpus / callers).max(1);
            let text = format!(
                "{} busy threads share {}, and waited for one {waited} of the time. Use teams of {threads} \
                 (OMP_NUM_THREADS={threads}, or the program's own setting).",
                pool.busy_threads,
                plural(pool.cpus.into(), "CPU"),
            );
            let balance = balance(subject, "the threads that open regions", "it").filter(|_| callers > 1);
            vec![Some(with_size(Kind::Oversubscribed, threads, text)), balance]
        }
        Some(Pressure::Competing) if pool.competes_with_itself() => vec![other_pool(subject, &waited)],
        Some(Pressure::Competing) => {
            let own = other_pool(subject, &waited).filter(|_| pool.own_share_of_wait >= LESSER_CAUSE);
            vec![competing(subject, &waited), balance(subject, "jobs", "each"), own]
        }
    };
    found.into_iter().flatten().collect()
}

fn throttled(pool: &Pool) -> Option<Finding> {
    let quota = pool.quota_cpus?;
    let threads = Some((quota.ceil() as u32).max(1)).filter(|&threads| threads < pool.largest_team)?;
    let text = format!(
        "Teams of {} use up the quota of {quota} CPUs, and the whole process is stopped until it is renewed. Ask for \
         {}, or leave the size to monomp.",
        pool.largest_team,
        plural(threads.into(), "thread"),
    );
    Some(with_size(Kind::Throttled, threads, text))
}

/// The size of team that the CPUs which it got would have served.
fn affordable_team(pool: &Pool) -> Option<u32> {
    let threads = (f64::from(pool.largest_team) * (1.0 - pool.cpu_wait_share?)).round() as u32;
    Some(threads.clamp(1, pool.largest_team - 1))
}

fn other_pool(Subject { pool, recording, .. }: &Subject, waited: &str) -> Option<Finding> {
    let cause = format!(
        "Other threads of this process took {} of CPU, and OpenMP's threads waited for a CPU {waited} of the time.",
        duration(pool.other_threads_ns? as f64)
    );
    if recording.run()?.0.has_openblas_pool.get() != 0 && recording.variable("OPENBLAS_THREAD_TIMEOUT").is_none() {
        let text = format!(
            "{cause} OpenBLAS, which NumPy and SciPy bring, has a pool of its own that spins after each call. Set \
             {OPENBLAS_TIMEOUT} to make it sleep at once."
        );
        return Some(Finding { variables: vec![OPENBLAS_TIMEOUT.into()], ..Finding::new(Kind::OtherPool, text) });
    }
    let threads = affordable_team(pool)?;
    let text = format!("{cause} Leave them room with OMP_NUM_THREADS={threads}, or run fewer of them.");
    Some(with_size(Kind::OtherPool, threads, text))
}

/// Whether `other` ran on the same machine for most of the time that `pool` did.
fn ran_beside(pool: &Pool, other: &Pool) -> bool {
    let end = |pool: &Pool| pool.started.saturating_add(pool.elapsed_ns);
    let shared = end(pool).min(end(other)).saturating_sub(pool.started.max(other.started));
    pool.host == other.host && other.pressure.is_some() && shared >= pool.elapsed_ns / 2
}

fn competing(Subject { pool, recording, regions, all }: &Subject, waited: &str) -> Option<Finding> {
    let threads = affordable_team(pool)?;
    let who = match all.iter().filter(|other| ran_beside(pool, other)).count() {
        0 | 1 => "Other jobs are".into(),
        count => format!("{count} processes of this command are"),
    };
    // Python's libraries name the size of most of their teams, which OMP_DYNAMIC leaves alone.
    let is_python = regions::callers(regions).any(|(_, caller)| caller.context.python.is_some());
    let dynamic = if is_python || recording.variable("OMP_DYNAMIC").is_some() { "" } else { "OMP_DYNAMIC=true or " };
    let text = format!(
        "{who} competing for these CPUs: threads waited for one {waited} of the time. Set {dynamic}\
         OMP_NUM_THREADS={threads}, or give each CPUs of its own with taskset."
    );
    Some(with_size(Kind::Competing, threads, text))
}

fn balance(subject: &Subject, among: &str, whom: &str) -> Option<Finding> {
    let text = format!(
        "To have monomp divide the CPUs among {among} as they come and go, start {whom} with `monomp run --balance`, \
         or set MONOMP_BALANCE=true. Sums may then vary with the size of the team."
    );
    let is_balanced = subject.recording.run().is_some_and(|(run, _)| run.is_balanced.get() != 0);
    (!is_balanced)
        .then(|| Finding { variables: vec!["MONOMP_BALANCE=true".into()], ..Finding::new(Kind::Balance, text) })
}
