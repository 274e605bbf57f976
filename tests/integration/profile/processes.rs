//! Workers and MPI's ranks.

use super::*;

#[test]
fn workers_that_are_alike_share_a_table_and_keep_their_own_json() {
    let (outcome, report) = profile(&inside(Compiler::Gcc), "workers");
    assert_eq!(outcome.stderr.matches("monomp profile of ").count(), 2, "{outcome}");
    assert!(outcome.stderr.contains("of 3 processes (") && outcome.stderr.contains("Times are summed"), "{outcome}");
    let brief = list(&report["regions"]).iter().filter(|region| region["name"] == "brief");
    let groups: Vec<_> = brief.map(|it| &report["processes"][number(&it["process"]) as usize]["group"]).collect();
    assert_eq!(groups, [groups[0]; 3]);

    let (outcome, _) = profile_with(|it| it.arg("--no-merge").arg(inside(Compiler::Gcc)).arg("workers"));
    assert_eq!(outcome.stderr.matches("monomp profile of process").count(), 4, "{outcome}");
}

#[test]
fn each_rank_saves_files_of_its_own() {
    let scratch = common::scratch();
    for rank in ["0", "1"] {
        let mut command = common::monomp();
        command.current_dir(&scratch).envs([("PMI_RANK", rank), ("PMI_SIZE", "2")]);
        command.args(["profile", "--json", "run.json", "--html", "run.html"]).arg(inside(Compiler::Gcc)).arg("brief");
        let outcome = command.run().success();
        assert!(outcome.stderr.contains(&format!("monomp profile of rank {rank}, process")), "{outcome}");
    }
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 4);
    for rank in [0, 1] {
        assert_eq!(read_json(&scratch.join(format!("run.rank{rank}.json")))["processes"][0]["rank"], rank);
    }
}

#[test]
fn the_ranks_of_one_command_share_a_table() {
    let script = r#"for rank in 0 1 2; do OMPI_COMM_WORLD_RANK=$rank sh -c '"$0" brief; true' "$0"; done"#;
    let (outcome, report) = profile_with(|it| it.args(["sh", "-c", script]).arg(inside(Compiler::Gcc)));
    assert!(outcome.stderr.contains("monomp profile of ranks 0-2: "), "{outcome}");
    assert_eq!(list(&report["processes"]).iter().map(|it| number(&it["rank"])).collect::<Vec<_>>(), [0.0, 1.0, 2.0]);
}
