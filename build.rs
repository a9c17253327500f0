//! Rules and templates are embedded, so a new or changed one must trigger a build.

fn main() {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=templates");
}
