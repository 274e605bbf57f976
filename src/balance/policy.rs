//! How CPUs are divided. Every job works out the same division from the same claims, so none has to lead.
//!
//! The division is max-min fair: no caller could have more without one that has no more getting less.
#![forbid(unsafe_code)]

use super::cpu_set::CpuSet;
use super::record::Quota;
use alloc::{vec, vec::Vec};

/// What one busy caller asks for.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    pub cpus: &'a CpuSet,
    pub wanted: u32,
    pub quota: Option<Quota>,
}

/// Each claim's number of threads, which is at least one. `taken` are the CPUs that other programs keep busy. Earlier
/// claims get what does not divide evenly.
pub fn divide(claims: &[Claim], taken: &CpuSet) -> Vec<u32> {
    let mut matching = Matching::new(claims, taken);
    let mut shares = vec![0; claims.len()];
    // A cgroup's total is kept under its first claim.
    let group = |claim: &Claim| claim.quota.map(|quota| quota.group);
    let first_of_group = |claim| claims.iter().position(|other| group(other) == group(claim)).unwrap_or(0);
    let (mut totals, mut growing) = (vec![0; claims.len()], Vec::new());
    growing.extend(claims.iter().enumerate().map(|(index, claim)| (index, first_of_group(claim))));
    // Each round gives one more CPU to every claim that can have one. One that cannot now never can.
    while !growing.is_empty() {
        growing.retain(|&(index, group)| {
            let Claim { wanted, quota, .. } = claims[index];
            let grows =
                shares[index] < wanted && quota.is_none_or(|quota| totals[group] < quota.cpus) && matching.grow(index);
            if grows || shares[index] == 0 {
                shares[index] += 1;
                totals[group] += 1;
            }
            grows
        });
    }
    shares
}

/// Which claim holds each CPU. Only the counts are used: no thread is bound.
struct Matching<'a> {
    claims: &'a [Claim<'a>],
    holders: Vec<usize>,
    /// Held or taken.
    used: CpuSet,
    /// Taken, or searched in vain. No chain through these will ever end at a free CPU.
    exhausted: CpuSet,
}

impl<'a> Matching<'a> {
    fn new(claims: &'a [Claim], taken: &CpuSet) -> Self {
        let holders = vec![0; claims.iter().map(|claim| claim.cpus.bound()).max().unwrap_or(0)];
        Self { claims, holders, used: taken.clone(), exhausted: taken.clone() }
    }

    /// Finds a claim one more CPU. If all of its own are held, others move along a chain that ends at a free one.
    fn grow(&mut self, claim: usize) -> bool {
        let mut seen = self.exhausted.clone();
        // Each step is a claim, the CPU that it would give up, and the step that would get that CPU.
        let (mut steps, mut next) = (vec![(claim, 0, 0)], 0);
        while let Some(&(claim, ..)) = steps.get(next) {
            let cpus = self.claims[claim].cpus;
            if let Some(mut cpu) = cpus.first_outside(&self.used) {
                self.used.insert(cpu);
                loop {
                    self.holders[cpu] = steps[next].0;
                    if next == 0 {
                        return true;
                    }
                    (_, cpu, next) = steps[next];
                }
            }
            while let Some(cpu) = cpus.first_outside(&seen) {
                seen.insert(cpu);
                steps.push((self.holders[cpu], cpu, next));
            }
            next += 1;
        }
        self.exhausted = seen;
        false
    }
}
