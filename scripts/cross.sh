# shellcheck shell=bash
# What the scripts that build for another system share. Source it after lib.sh.

# Makes `cargo --target TRIPLE` work. If the Rust in use lacks the target, conda-forge's goes first on PATH, with a
# standard library that is compiled for the target once.
need_rust_target() {
    local triple=$1 toolchain libraries scratch
    need_rust
    [[ ! -d $(rustc --print target-libdir --target "$triple") ]] || return 0
    toolchain=$(need_toolchain rust-source {rust,rust-src,rust-std-x86_64-unknown-linux-gnu}=1.94.0) || exit
    PATH=$toolchain/bin:$PATH
    export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc
    libraries=$(rustc --print target-libdir --target "$triple")
    [[ ! -d $libraries ]] || return 0

    say "Compiling Rust's standard library for $triple"
    scratch=$(mktemp -d -p "$toolchain")
    cargo init --quiet --lib --vcs none --name empty "$scratch" >&2
    # The library's link-time optimisation needs the bitcode.
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes cargo build --quiet --release -Zbuild-std=std,panic_abort \
        --manifest-path "$scratch/Cargo.toml" --target "$triple" --target-dir "$scratch/target" >&2
    mkdir -p "$scratch/lib" "${libraries%/*}"
    mv "$scratch/target/$triple/release/deps"/*.{rlib,rmeta} "$scratch/lib"
    rm "$scratch/lib"/lib{empty,panic_abort}-*
    # As in Rust's own releases, this one crate is compiled to abort.
    RUSTC_BOOTSTRAP=1 rustc "$toolchain/lib/rustlib/src/rust/library/panic_abort/src/lib.rs" --edition 2024 -O \
        --crate-name panic_abort --crate-type rlib -Cpanic=abort -Zforce-unstable-if-unmarked --cap-lints allow \
        --target "$triple" -L "$scratch/lib" --out-dir "$scratch/lib"
    mv -T "$scratch/lib" "$libraries"
    rm -r "$scratch"
}

windows=x86_64-pc-windows-gnu

need_windows_compilers() {
    need_packages build-essential gcc-mingw-w64-x86-64-posix
    need_rust_target $windows
}

# Points Wine at a prefix of the project's own, which it makes once.
need_wine() {
    need_packages wine wine64 gcc-mingw-w64-x86-64-posix
    export WINEPREFIX=${MONOMP_WINEPREFIX:-$cache/wine} WINEDEBUG=${WINEDEBUG:--all,err+module}
    # Never Wine's own vcomp, and no dialog.
    export WINEDLLOVERRIDES='vcomp140=n;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d'
    unset DISPLAY
    local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ ! -e $random ]] || return 0
    say "Making a Wine prefix in $WINEPREFIX"
    mkdir -p "$WINEPREFIX"
    wine winecfg -v win10 >&2
    wineserver -w
    # Rust's standard library imports ProcessPrng, which Wine 8 lacks.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WINEPREFIX/random.def"
    [[ -e $random ]] || x86_64-w64-mingw32-gcc -shared -nostdlib -Wl,--entry=0 -o "$random" "$WINEPREFIX/random.def"
}
