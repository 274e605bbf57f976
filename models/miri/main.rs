//! The models' programs on real threads and the real `core`, so that Miri checks every use of memory.
//!
//! With no argument it lists the programs. With a name and a seed it runs one.

extern crate alloc;
extern crate self as checker;

include!("../library.rs");

mod model;
#[path = "../src/omp.rs"]
mod omp;
#[path = "../src/programs.rs"]
mod programs;
#[path = "../src/sys.rs"]
mod sys;

use std::sync::atomic::Ordering::SeqCst;

fn main() {
    let [_, wanted, seed] = &std::env::args().collect::<Vec<_>>()[..] else {
        return programs::PROGRAMS.iter().for_each(|(name, ..)| println!("{name}"));
    };
    let (_, settings, _, body) = programs::PROGRAMS.iter().find(|(name, ..)| name == wanted).expect("no such program");
    for (name, value) in settings.iter().chain(&[("OMP_WAIT_POLICY", "passive")]) {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var(name, value) };
    }
    model::sampled::STATE.store(seed.parse().expect("the seed is a number"), SeqCst);
    sys::cpus::COUNT.store(256, SeqCst);
    omp::start();
    body();
    omp::end_workers();
}
