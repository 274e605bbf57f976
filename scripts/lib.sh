# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/monomp
# shellcheck disable=SC2034 # The scripts that source this use it.
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

say() { printf '\n== %s\n' "$*" >&2; }

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 2
}

have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the script when asked for help.
offer_help() {
    case ${1:-} in
    -h | --help)
        sed -n '1d; /^#/!q; s/^# \?//p' "scripts/${0##*/}"
        exit
        ;;
    esac
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        die "this needs root, and there is no sudo: $*"
    fi
}

apt_update() {
    have apt-get || die "there is no apt-get here; install these by other means: $*"
    [[ -v apt_is_fresh ]] || as_root apt-get update -qq >&2 || say "apt-get update failed; using the lists at hand"
    apt_is_fresh=1
}

# Installs those of the Debian packages that are missing.
need_packages() {
    local package missing=()
    if ! have dpkg-query; then
        say "This is not Debian or Ubuntu, so nothing is installed. Needed: $*"
        return
    fi
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    apt_update "${missing[@]}"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# Prints the clang that the tests pick: the plain name, or else the highest version.
find_clang() {
    local name
    for name in clang clang-{49..9}; do
        command -v "$name" && return
    done
    return 1
}

# Installs gcc and clang, each with its own OpenMP runtime. Sets `clang` and `clang_version`.
need_compilers() {
    need_packages build-essential
    if ! find_clang >/dev/null; then
        apt_update clang
        # Debian 12's default is 14, which lacks much of OpenMP 5.1.
        local default
        default=$(apt-cache depends clang | sed -n 's/.*Depends: clang-\([0-9]*\)$/\1/p' | head -n 1)
        if ((${default:-0} < 16)) && [[ $(apt-cache policy clang-16) == *Candidate:\ [0-9]* ]]; then
            need_packages clang-16
        else
            need_packages clang
        fi
    fi
    clang=$(find_clang) || die "clang is not installed"
    clang_version=$("$clang" -dumpversion | cut -d. -f1)
    "$clang" -fopenmp -include omp.h -shared -o /dev/null -x c /dev/null 2>/dev/null ||
        need_packages "libomp-$clang_version-dev"
}

# Makes sure that `cargo` is new enough, through rustup if it is not.
need_rust() {
    local least found
    least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    found=$(cargo --version 2>/dev/null | cut -d' ' -f2) || found=0
    printf '%s\n' "$least" "$found" | sort --version-sort --check=quiet && return
    say "Installing Rust $least"
    PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    if ! have rustup; then
        need_packages curl ca-certificates
        curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none >&2
    fi
    rustup toolchain install "$least" --profile minimal --component clippy,rustfmt >&2
    export RUSTUP_TOOLCHAIN=$least
}

# Builds the program as users get it, in $target/release.
build_monomp() {
    need_rust
    cargo build --release --locked >&2
}

# Installs conda-forge packages in a directory of their own, once, and prints the directory.
need_toolchain() {
    local directory=$cache/toolchains/$1 installer
    shift
    if [[ ! -s $directory/conda-meta/history ]]; then
        installer=$(command -v micromamba || command -v mamba || command -v conda) ||
            die "this needs micromamba, mamba or conda, to install $*"
        say "Installing $* in $directory"
        "$installer" create --quiet --yes --prefix "$directory" --override-channels --channel conda-forge "$@" >&2 ||
            die "could not install $*; remove $directory before trying again"
    fi
    echo "$directory"
}

need_test_tools() {
    need_compilers
    need_packages gfortran "libclang-$clang_version-dev" imagemagick libopenblas0-openmp \
        cmake pkg-config patchelf python3 python3-threadpoolctl python3-venv musl-tools faketime valgrind \
        "clang-tools-$clang_version" "libclang-rt-$clang_version-dev" "llvm-$clang_version" \
        "lld-$clang_version" chromium
    need_rust
}

# Installs PyPI packages in a virtual environment of their own, once, and prints its directory.
need_python_packages() {
    local directory=$cache/toolchains/$1
    shift
    if [[ $(cat "$directory/installed" 2>/dev/null) != "$*" ]] || ! "$directory/bin/python" -c ''; then
        need_packages python3 python3-venv
        say "Installing $* in $directory"
        python3 -m venv --clear "$directory" >&2 || die "could not make a virtual environment in $directory"
        "$directory/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || die "could not install $*"
        echo "$*" >"$directory/installed"
    fi
    echo "$directory"
}

boosters=(scikit-learn==1.9.1 lightgbm==4.7.0)

# Installs conda-forge's PyTorch, with MKL, and those wheels beside it. Prints the environment's directory.
need_pytorch() {
    local directory
    directory=$(need_toolchain torch python=3.11 pip 'pytorch-cpu=2.13.0=*mkl*') || exit
    "$directory/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
        "${boosters[@]}" >&2 || die "could not install ${boosters[*]}"
    echo "$directory"
}

# Runs the programs in c_tests. The MONOMP_TEST_* variables choose the compilers, the library and a runner.
run_c_tests() { cargo test --locked --quiet --test c_tests -- "$@"; }
