//! Symbols that the process may lack.

/// `weak!(name)` is the symbol's address, or 0 if the loader found none. Use each name in one place only.
macro_rules! weak {
    ($name:ident) => {{
        mod $name {
            core::arch::global_asm!(
                concat!(".weak ", stringify!($name)),
                ".pushsection .data.rel.ro, \"aw\", %progbits",
                ".balign 8",
                concat!(".globl monomp_weak_", stringify!($name), "\n.hidden monomp_weak_", stringify!($name)),
                concat!("monomp_weak_", stringify!($name), ": .quad ", stringify!($name)),
                ".popsection",
            );
            // SAFETY: the word is defined above, and only the loader writes it.
            unsafe extern "C" {
                #[link_name = concat!("monomp_weak_", stringify!($name))]
                pub safe static ADDRESS: usize;
            }
        }
        if cfg!(miri) { 0 } else { $name::ADDRESS }
    }};
}

pub(crate) use weak;
