//! `monomp doctor`.

mod adopted;
mod directories;
mod files;
mod foreign;
mod live;
mod pools;
mod search;

use crate::common::{self, Run};
use serde_json::Value;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

fn doctor(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = common::monomp();
    command.args(["doctor", "--json"]).args(arguments);
    command
}

/// Starts a command that prints "waiting" and then reads its input, and meanwhile gives its process id to `examine`.
fn while_waiting(command: &mut Command, examine: impl FnOnce(&str) -> Report) -> Report {
    // It ends when its input is closed, even if the test panics.
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "waiting"));
    let report = examine(&child.id().to_string());
    assert!(child.wait().unwrap().success());
    report
}

struct Report(Value);

impl Report {
    #[track_caller]
    fn of(command: &mut Command, status: i32) -> Self {
        let outcome = command.run().exits_with(status);
        Self(serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}\n{outcome}")))
    }

    /// One field of each entry of a list, sorted.
    fn column(&self, list: &str, field: &str) -> Vec<&str> {
        let mut values: Vec<_> = self.0[list].as_array().unwrap().iter().filter_map(|it| it[field].as_str()).collect();
        values.sort();
        values
    }

    fn vendors(&self) -> Vec<&str> {
        self.column("runtimes", "vendor")
    }

    fn problems(&self) -> Vec<&str> {
        self.column("problems", "kind")
    }

    /// The file names in the chain of the vendor's first runtime.
    fn chain(&self, vendor: &str) -> Vec<&str> {
        let runtime = self.0["runtimes"].as_array().unwrap().iter().find(|runtime| runtime["vendor"] == vendor);
        let chain = runtime.unwrap()["chain"].as_array().unwrap();
        chain.iter().filter_map(|path| path.as_str()?.rsplit('/').next()).collect()
    }
}
