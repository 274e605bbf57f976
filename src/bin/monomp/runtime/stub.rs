//! Stubs: libraries with no code that answer to a peer's soname and bring in the real library.
//!
//! Once a stub is loaded, the loader no longer searches for its soname. It defines every version node.

use anyhow::{Context, Result, ensure};

/// A stub whose soname and DT_RUNPATH are placeholders: a label below, padded with `#` to [`PLACEHOLDER_LENGTH`].
pub static TEMPLATE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stub.so"));
pub const SONAME_LABEL: &str = "MONOMP_STUB_SONAME";
pub const RUNPATH_LABEL: &str = "MONOMP_STUB_RUNPATH";
pub const PLACEHOLDER_LENGTH: usize = 255;

/// A stub named `soname`, which looks for the real library in `runpath`, such as `$ORIGIN` or `$ORIGIN/../lib`.
pub fn build(soname: impl AsRef<[u8]>, runpath: impl AsRef<[u8]>) -> Result<Vec<u8>> {
    let mut stub = TEMPLATE.to_vec();
    for (label, value) in [(SONAME_LABEL, soname.as_ref()), (RUNPATH_LABEL, runpath.as_ref())] {
        ensure!(
            value.len() <= PLACEHOLDER_LENGTH && !value.contains(&0),
            "{} does not fit in a stub library, which has room for {PLACEHOLDER_LENGTH} bytes",
            value.escape_ascii()
        );
        let start = TEMPLATE.windows(label.len()).position(|window| window == label.as_bytes());
        let field = &mut stub[start.context("the stub template has no placeholder")?..][..PLACEHOLDER_LENGTH];
        field.fill(0);
        field[..value.len()].copy_from_slice(value);
    }
    Ok(stub)
}
