//! Makes a test of each model and of each weakening. Each runs in a process of its own, because a failure cannot
//! unwind through the library and the settings are read once.

use checker::model::sampled::{self, Scheduler};
use checker::model::{self, Weakening};
use libtest_mimic::{Arguments, Failed, Trial};
use std::process::{Command, ExitCode};
use std::{env, path::Path, sync::atomic::Ordering::SeqCst};

/// The status of a process whose model failed.
const FAULT: i32 = 3;
const TIME_LIMIT_S: u32 = 1800;

pub const PASSIVE: (&str, &str) = ("OMP_WAIT_POLICY", "passive");
pub const ACTIVE: (&str, &str) = ("OMP_WAIT_POLICY", "active");

/// What a weakening leads to.
#[derive(Clone, Copy)]
pub enum Fault {
    Race,
    Deadlock,
    StaleValue,
}

impl Fault {
    fn message(self) -> &'static str {
        match self {
            Self::Race => "data race",
            Self::Deadlock => "deadlock",
            Self::StaleValue => "stale value",
        }
    }
}

pub struct Model {
    pub name: String,
    pub settings: Vec<(&'static str, &'static str)>,
    pub cpus: u32,
    pub run: Box<dyn Fn()>,
    pub weakenings: Vec<(Weakening, Fault)>,
}

impl Model {
    pub fn new(name: String, settings: &[(&'static str, &'static str)], run: impl Fn() + 'static) -> Self {
        Self { name, settings: settings.into(), cpus: 256, run: Box::new(run), weakenings: Vec::new() }
    }

    /// Adds a test that the model fails in this way once that line is weakened.
    pub fn needs(mut self, fault: Fault, [file, function, text]: [&'static str; 3]) -> Self {
        self.weakenings.push((Weakening { file, function, text }, fault));
        self
    }

    fn run_here(&self, weakening: Option<Weakening>) -> Result<(), String> {
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(TIME_LIMIT_S.saturating_mul(effort() as u32)) };
        if let Some(weakening) = weakening {
            model::weaken(weakening.find(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../src"))?);
        }
        std::panic::set_hook(Box::new(|cause| {
            eprintln!("{cause}");
            // SAFETY: `_exit` has no preconditions.
            unsafe { libc::_exit(FAULT) };
        }));
        crate::sys::cpus::COUNT.store(self.cpus, SeqCst);
        crate::omp::start();
        (self.run)();
        Ok(())
    }

    fn trial(&self, weakened: Option<usize>, verbose: bool) -> Trial {
        let mut command = Command::new(env::current_exe().expect("the program has a path"));
        command.env_clear().envs(env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"MODELS_")));
        command.envs(self.settings.clone()).args(["--alone", &self.name]).args(weakened.map(|index| index.to_string()));
        let weakening = weakened.map(|index| self.weakenings[index]);
        let name = weakening.map_or(self.name.clone(), |(line, _)| format!("{} fails without {line}", self.name));
        Trial::test(name, move || judge(command, weakening.map(|(_, fault)| fault), verbose))
    }
}

fn judge(mut command: Command, expected: Option<Fault>, verbose: bool) -> Result<(), Failed> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let as_expected = match expected {
        None => output.status.success(),
        Some(fault) => output.status.code() == Some(FAULT) && said.contains(fault.message()),
    };
    if verbose && as_expected {
        print!("{said}");
    }
    if as_expected { Ok(()) } else { Err(format!("{said}({})", output.status).into()) }
}

/// A number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name}={text} is not a number")))
}

/// How many times the usual number of random executions to run.
pub fn effort() -> usize {
    setting("MODELS_EFFORT", 1).max(1) as usize
}

/// Each program under shuttle, in four ways unless it names its wait policy.
pub fn sampled_models() -> Vec<Model> {
    let ways = [
        ("passive", Some(PASSIVE), Scheduler::Uniform, 1),
        ("preempted", Some(PASSIVE), Scheduler::Priorities, 1),
        ("adaptive", None, Scheduler::Uniform, 2),
        ("active", Some(ACTIVE), Scheduler::Uniform, 4),
    ];
    let models = crate::programs::PROGRAMS.iter().flat_map(|&(name, settings, executions, body)| {
        let is_allowed = move |way: &(_, _, _, _)| !settings.contains(&PASSIVE) || way.1 == Some(PASSIVE);
        ways.into_iter().filter(is_allowed).map(move |(way, policy, scheduler, fewer)| {
            Model::new(format!("shuttle::{name}::{way}"), &[settings, policy.as_slice()].concat(), move || {
                sampled::run(scheduler, setting("MODELS_SEED", 1), executions / fewer * effort(), move || {
                    body();
                    crate::omp::end_workers();
                });
            })
        })
    });
    models.collect()
}

pub fn main(models: Vec<Model>) -> ExitCode {
    if let [_, flag, name, weakened @ ..] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--alone"
        && let Some(model) = models.iter().find(|model| model.name == *name)
    {
        let weakening = weakened.first().and_then(|index| model.weakenings.get(index.parse::<usize>().ok()?));
        return model.run_here(weakening.map(|&(line, _)| line)).map_or_else(
            |cause| {
                eprintln!("{cause}");
                ExitCode::FAILURE
            },
            |()| ExitCode::SUCCESS,
        );
    }
    let arguments = Arguments::from_args();
    let trials = models.iter().flat_map(|model| {
        let cases = std::iter::once(None).chain((0..model.weakenings.len()).map(Some));
        cases.map(|weakened| model.trial(weakened, arguments.nocapture))
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}
