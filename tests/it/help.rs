//! What each command's help shows, and what the command accepts all the same.

use crate::harness::*;

#[test]
fn a_command_shows_the_flags_that_it_uses_under_headings_and_no_others() {
    let world = World::new();
    let table: [(&[&str], &[&str], &[&str]); 6] = [
        (&[], &["Commands:", "-C <DIR>"], &["--model", "Limits:"]),
        (&["init"], &["--skill", "--provider"], &["--upload-sarif", "--max-cost", "--format"]),
        (&["local"], &["Model:", "Limits:", "--fail-on", "--no-verify"], &["--max-inline", "--drafts", "--dry-run"]),
        (&["pr"], &["Posting:", "--max-inline", "--github-token"], &["--skip-labels"]),
        (&["finalize"], &["--sarif-file"], &["--api-key", "--exclude", "--work-dir"]),
        (&["rules", "list"], &["--for", "--packs", "json"], &["--model", "sarif"]),
    ];
    for (command, shown, hidden) in table {
        let help = world.cli(&[command, &["--help"]].concat()).run().exits(0).stdout;
        assert!(shown.iter().all(|word| help.contains(word)) && help.contains("\nExample"), "{help}");
        assert!(!hidden.iter().any(|word| help.contains(word)), "{help}");
    }
}

#[test]
fn a_setting_counts_before_the_command_and_is_accepted_where_it_is_not_shown() {
    let world = World::new();
    let clone = world.clone_branch();
    world.model.finds(&[&bypass()]);
    let run = |args: &[&str]| world.cli(args).within(&clone.path).run();
    let report = run(&["--fail-on", "high", "--format", "json", "--no-verify", "local", "--drafts"]).exits(3);
    assert!(report.is_open(&bypass()) && world.model.asked("verify.").is_empty());
    for args in [["--disable", "RUST-ERR-001", "rules", "list"], ["rules", "--disable", "RUST-ERR-001", "list"]] {
        let listed = run(&args).exits(0).stdout;
        assert!(listed.contains("RUST-") && !listed.contains("RUST-ERR-001"), "{listed}");
    }
}
