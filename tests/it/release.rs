//! The release's archives are the ones that `cargo binstall` looks for.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::harness::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn run(folder: &Path, program: &str, args: &[&str]) -> Output {
    let path = std::env::var_os("PATH").unwrap();
    Command::new(program).args(args).current_dir(folder).env_clear().env("PATH", path).output().unwrap()
}

/// Packs a script that calls itself 2.3.4, because compressing the real binary is slow.
fn pack(folder: &Path, target: &str, tag: &str) -> Output {
    fs::write(folder.join("built"), "#!/bin/sh\necho reviewer 2.3.4\n").unwrap();
    run(folder, &format!("{ROOT}/.ci/release-pack"), &["built", target, tag, "."])
}

#[test]
fn each_target_that_is_built_gets_the_archive_that_the_manifest_names() {
    let manifest: Value = toml::from_str(&read("Cargo.toml")).unwrap();
    let binstall = &manifest["package"]["metadata"]["binstall"];
    let workflow: Value = serde_saphyr::from_str(&read(".github/workflows/release.yml")).unwrap();
    let jobs = workflow["jobs"].as_object().unwrap().values();
    let builds = jobs.filter_map(|job| job["strategy"]["matrix"]["include"].as_array()).flatten();
    let targets: BTreeSet<_> = builds.filter_map(|build| build["target"].as_str()).collect();
    assert_eq!(targets, binstall["overrides"].as_object().unwrap().keys().map(String::as_str).collect());

    for target in targets {
        let folder = tempfile::tempdir().unwrap();
        let packed = pack(folder.path(), target, "v2.3.4");
        assert!(packed.status.success(), "{packed:?}");
        let url = binstall["overrides"][target]["pkg-url"].as_str().unwrap().replace("{ version }", "2.3.4");
        let archive = url.strip_prefix("{ repo }/releases/download/v2.3.4/").unwrap();
        let binary = binstall["bin-dir"].as_str().unwrap().replace("{ bin }", "reviewer");
        assert!(run(folder.path(), "tar", &["-tzf", archive, &binary]).status.success(), "{archive} lacks {binary}");
        assert!(run(folder.path(), "shasum", &["--check", &format!("{archive}.sha256")]).status.success());
    }
}

#[test]
fn a_binary_of_another_version_or_an_unknown_target_is_not_packed() {
    let folder = tempfile::tempdir().unwrap();
    for (target, tag, cause) in [("aarch64-apple-darwin", "v2.3.5", "2.3.4"), ("wasm32-wasip2", "v2.3.4", "wasm32")] {
        let refused = pack(folder.path(), target, tag);
        assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains(cause), "{refused:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
