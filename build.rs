//! Rules, templates and the page are embedded, so a new or changed one must trigger a build.

fn main() {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=web/page");
}
