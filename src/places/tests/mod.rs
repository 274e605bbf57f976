//! Placement on made-up machines, since the one that runs the tests may have two CPUs and no topology.

mod laws;
mod lists;
mod quotas;
mod sysfs;
mod teams;
mod text;

use super::Machine;
use crate::settings::tests::read;
use sysfs::Tree;

fn survey(tree: &Tree, environment: &[&str]) -> Machine {
    Machine::survey(&|path| tree.read(path), &tree.cpus, &read(environment).affinity)
}
