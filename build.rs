//! Links the library with the peers' symbol versions, and builds what the program embeds.

#[cfg(feature = "cli")]
#[path = "build/embed.rs"]
mod embed;
#[path = "build/link.rs"]
mod link;
#[cfg(feature = "cli")]
#[path = "build/soname.rs"]
mod soname;
#[cfg(feature = "cli")]
#[path = "build/windows.rs"]
mod windows;

fn main() {
    println!("cargo::rerun-if-changed=build");
    link::configure();
    #[cfg(feature = "cli")]
    embed::build();
}

fn is_for_windows() -> bool {
    std::env::var_os("CARGO_CFG_WINDOWS").is_some()
}
