//! The games are embedded, so a file added to one has to rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=rulesets");
}
