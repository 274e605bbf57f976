//! `adopt` and `restore`, with forwarding DLLs for links.

use super::{LIBGOMP, LIBRARY, ON_A_PEER, ON_MONOMP, assert_says, build, bundle_libgomp, monomp, start, wine};
use crate::common::{self, Run, Scratch};
use crate::trees::snapshot;
use std::fs;

/// A program with a runtime beside it, and a plug-in with another.
fn application() -> Scratch {
    let root = common::scratch();
    build(&root, "my app/solver.exe", &[]);
    build(&root, "extras/tool/plugin.dll", &["-shared"]);
    ["my app", "extras/tool"].iter().for_each(|folder| bundle_libgomp(&root.join(folder)));
    root
}

#[test]
#[ignore = "needs Wine"]
fn an_application_runs_on_monomp_until_it_is_restored() {
    let root = application();
    let (before, solver) = (snapshot(&root), root.join("my app/solver.exe"));
    monomp("doctor", &[&root]).run().exits_with(1);
    monomp("adopt --dry-run", &[&root]).run().success();
    assert_eq!(snapshot(&root), before);

    monomp("adopt", &[&root]).run().success();
    assert_says(&wine(&solver).run().success(), ON_MONOMP);
    assert_says(&monomp("doctor", &[&root]).run().success(), "monomp supports them all");
    assert_says(&monomp("adopt", &[&root]).run().success(), "already uses monomp");
    // Linux's program reads the directory alike.
    common::monomp().arg("doctor").arg(&*root).run().success();

    monomp("restore", &[&root]).run().success();
    assert_eq!(snapshot(&root), before);
    assert_says(&wine(&solver).run().success(), ON_A_PEER);
}

#[test]
#[ignore = "needs Wine"]
fn a_program_that_takes_its_runtime_from_elsewhere_gets_one_beside_it() {
    let root = common::scratch();
    let solver = build(&root, "bin/solver.exe", &[]);
    let before = snapshot(&root);
    monomp("adopt", &[&root]).run().success();
    assert_says(&wine(&solver).run().success(), ON_MONOMP);
    monomp("restore", &[&root]).run().success();
    assert_eq!(snapshot(&root), before);
}

#[test]
#[ignore = "needs Wine"]
fn a_dll_in_use_stops_either_command_before_any_change() {
    let root = application();
    for verb in ["adopt", "restore"] {
        let before = snapshot(&root);
        let mut running = start(&mut wine(root.join("my app/solver.exe")));
        assert_says(&monomp(verb, &[&root]).run().exits_with(2), "is in use");
        assert_eq!(snapshot(&root), before);
        assert!(running.wait().unwrap().success());
        monomp(verb, &[&root]).run().success();
    }
}

#[test]
#[ignore = "needs Wine"]
fn moves_upgrades_and_removals_are_followed() {
    for adopts_again in [false, true] {
        let root = application();
        bundle_libgomp(&root.join("upgraded"));
        let original = fs::read(root.join("my app").join(LIBGOMP)).unwrap();
        monomp("adopt", &[&root]).run().success();

        fs::rename(root.join("my app"), root.join("moved")).unwrap();
        // `copy` writes into the file that is there.
        let newer = [&original[..], b"newer"].concat();
        fs::write(root.join("upgraded").join(LIBGOMP), &newer).unwrap();
        // An installer removes only the files that it knows.
        let installed = fs::read_dir(root.join("extras/tool")).unwrap().map(|entry| entry.unwrap().path());
        installed.filter(|path| !path.ends_with(LIBRARY)).for_each(|path| fs::remove_file(path).unwrap());
        if adopts_again {
            monomp("adopt", &[&root]).run().success();
            assert!(!root.join("extras").exists());
        }
        assert_says(&wine(root.join("moved/solver.exe")).run().success(), ON_MONOMP);

        monomp("restore", &[&root]).run().success();
        assert!(fs::read(root.join("moved").join(LIBGOMP)).unwrap() == original);
        assert!(fs::read(root.join("upgraded").join(LIBGOMP)).unwrap() == newer);
        let left: Vec<_> = snapshot(&root).into_keys().map(|path| path.display().to_string()).collect();
        assert!(left.iter().all(|path| !path.contains("monomp") && !path.contains("extras")), "{left:?}");
    }
}
