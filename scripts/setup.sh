# shellcheck shell=bash
# Set-up for Debian and Ubuntu, sourced by scripts/run and scripts/test. Each step does nothing if it is not needed.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.tools/venv
requirements=$root/scripts/requirements.txt

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Installs those of the given system packages that are missing.
need_packages() {
    if ! have apt-get; then
        say "This is not Debian or Ubuntu: assuming that the equivalents of these are installed: $*"
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        have sudo || fail "there is no sudo here; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing ${missing[*]}"
    "${apt[@]}" update >&2 || say "Some package lists could not be updated; going on with the others"
    "${apt[@]}" install -y --no-remove --no-install-recommends "${missing[@]}" >&2
}

# Whether cargo is of version $1 or later, and has the subcommands that follow.
rust_is_ready() {
    local wanted=$1 found subcommand
    shift
    read -r _ found _ < <(cargo --version 2>/dev/null) || return 1
    printf '%s\n' "$wanted" "$found" | sort --version-sort --check=quiet || return 1
    for subcommand; do
        cargo "$subcommand" --help &>/dev/null || return 1
    done
}

# Provides the Rust that Cargo.toml asks for, with the given cargo subcommands. Shell profiles and an existing default
# toolchain are left as they are.
need_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' "$root/Cargo.toml")
    rust_is_ready "$version" "$@" && return
    export PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    rust_is_ready "$version" "$@" && return
    if ! have rustup; then
        say "Installing rustup"
        need_packages ca-certificates curl
        curl --proto '=https' --tlsv1.2 -fsSL https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$version" >&2
    fi
    export RUSTUP_TOOLCHAIN=$version
    rust_is_ready "$version" "$@" && return
    say "Installing Rust $version"
    rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update >&2
    # A system-wide rustup may have left an older cargo first on the path.
    PATH=$(dirname "$(rustup which cargo)"):$PATH
}

# The system packages of a build, and Rust with the given cargo subcommands.
need_build_tools() {
    need_packages build-essential pkg-config libhdf5-dev libclang-dev
    have mpicc || need_packages libopenmpi-dev openmpi-bin
    need_rust "$@"
}

# Runs `pip install` in the project's own Python environment, at the pinned versions, and puts it on the path.
need_python() {
    if ! "$venv/bin/python" -m pip --version &>/dev/null; then
        python3 -c 'import ensurepip' &>/dev/null || need_packages python3 python3-venv ca-certificates
        say "Creating a Python environment in $venv"
        python3 -m venv --clear "$venv"
    fi
    export PATH=$venv/bin:$PATH
    python -m pip install --quiet --disable-pip-version-check --constraint "$requirements" "$@" >&2
}
