# shellcheck shell=bash
# What the scripts for musl share. Source it after lib.sh and cross.sh.

musl=$(uname -m)-unknown-linux-musl
# shellcheck disable=SC2154 # lib.sh sets it.
musl_tools=$target/musl-tools

# Makes `cargo --target $musl` link against musl's shared library, which a program that loads others needs.
need_musl_compilers() {
    local variable=CARGO_TARGET_${musl//-/_}
    export "${variable^^}_RUSTFLAGS=-Ctarget-feature=-crt-static"
    # On Alpine the system's compiler is the right one.
    [[ $(cc -dumpmachine) != *musl* ]] || return 0
    need_packages build-essential musl-tools
    need_rust_target "$musl"
    export "${variable^^}_LINKER=$musl_tools/gcc"
    [[ -n $(find scripts/musl -newer "$musl_tools/gcc" 2>&1) ]] || return 0

    mkdir -p "$musl_tools/kernel"
    # Debian's libgcc_s needs glibc, so its static unwinder stands in.
    musl-gcc -O2 -fPIC -c -o "$musl_tools/find_object.o" scripts/musl/find_object.c
    cp "$(gcc -print-file-name=libgcc_eh.a)" "$musl_tools"
    ar r "$musl_tools/libgcc_eh.a" "$musl_tools/find_object.o"
    ln -sf libgcc_eh.a "$musl_tools/libgcc_s.a"
    musl-gcc -O2 -fPIC -shared -o "$musl_tools/libatomic.so" -Wl,-soname,"$musl_tools/libatomic.so" \
        scripts/musl/atomic.c
    # musl has none of the kernel's headers.
    ln -sfn -t "$musl_tools/kernel" /usr/include/{linux,asm-generic} "/usr/include/$(gcc -dumpmachine)/asm"
    cat >"$musl_tools/gcc" <<'COMPILER'
#!/bin/sh
tools=$(dirname "$0")
[ "$1" != -dumpmachine ] || exec echo "$(uname -m)-linux-musl"
exec musl-gcc -Wl,--eh-frame-hdr -B"$tools" -L"$tools" -idirafter "$tools/kernel" "$@"
COMPILER
    chmod +x "$musl_tools/gcc"
}
