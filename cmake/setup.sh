# shellcheck shell=bash
# Set-up steps shared by the quickstart, the tests and the benchmark. Source it, do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${SEEPIENT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/seepient}

build_packages=(bubblewrap ca-certificates cmake gcc libc6-dev ninja-build pkg-config libcjson-dev
    libcurl4-openssl-dev libpcre2-dev libpq-dev libsqlite3-dev libssl-dev libuv1-dev
    libedit-dev libxml2-dev libyaml-dev zlib1g-dev)

# install_packages PACKAGE...: installs the Debian or Ubuntu packages that are missing.
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

quickjs=$cache/quickjs-2025.09.13

# install_quickjs: the system's if that is recent, as from Debian 13 on, or else conda-forge's.
install_quickjs() {
    local offered
    offered=$(LC_ALL=C apt-cache policy libquickjs | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')
    if dpkg --compare-versions "$offered" ge 2025.04; then
        install_packages libquickjs
    else
        conda_package "$quickjs" "quickjs ==${quickjs##*-}"
    fi
}

# build DIRECTORY [CMAKE_ARGUMENT...] [-- TARGET...]: configures and builds the project there.
build() {
    local directory=$1 arguments=()
    while shift && (($#)) && [[ $1 != -- ]]; do
        arguments+=("$1")
    done
    install_packages "${build_packages[@]}"
    [[ -f $quickjs/installed ]] || install_quickjs ||
        echo "QuickJS could not be installed, so this build may refuse script tools." >&2
    cmake -S "$root" -B "$directory" -G Ninja --log-level=WARNING -DQUICKJS_PREFIX="$quickjs" \
        "${arguments[@]}"
    ninja -C "$directory" "${@:2}"
}

# python_environment NAME REQUIREMENT...: makes $cache/NAME a virtual environment that has them.
python_environment() {
    local directory=$cache/$1
    shift
    [[ $(cat "$directory/requirements" 2>/dev/null) == "$*" ]] && return 0
    install_packages python3 python3-venv
    python3 -m venv --clear "$directory"
    "$directory/bin/pip" install --quiet "$@" && echo "$*" >"$directory/requirements"
}

# node_packages NAME PACKAGE...: installs them from npm, in $cache/NAME/node_modules.
node_packages() {
    local directory=$cache/$1
    shift
    [[ $(cat "$directory/requirements" 2>/dev/null) == "$*" ]] && return 0
    command -v npm >/dev/null || install_packages nodejs npm
    npm install --prefix "$directory" --ignore-scripts --no-audit --no-fund --loglevel=error "$@" &&
        echo "$*" >"$directory/requirements"
}

# conda_package PREFIX SPEC: installs that package of conda-forge's there, unless it is there.
conda_package() {
    [[ -f $1/installed ]] && return 0
    install_packages ca-certificates
    python_environment conda-installer py-rattler==0.30.0 || return
    rm -rf "$1"
    # A conda prefix cannot be renamed into place, so a marker says that it is whole.
    "$cache/conda-installer/bin/python" "$root/cmake/install_conda.py" "$2" "$1" "$1.downloads" &&
        touch "$1/installed" && rm -rf "$1.downloads"
}

# install_rust: puts cargo 1.85, or $least_rust, or later on PATH, with clippy and rustfmt.
# Debian's is too old.
install_rust() {
    local version prefix=$cache/rust-1.96.0
    version=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || true
    dpkg --compare-versions "$version" ge "${least_rust:-1.85}" && cargo clippy --version &>/dev/null &&
        cargo fmt --version &>/dev/null && return 0
    conda_package "$prefix" "rust ==${prefix##*-}" || return
    export PATH=$prefix/bin:$PATH
}

# install_go: puts Go 1.25 or later on PATH: the one that is there, or else conda-forge's.
install_go() {
    local version=1.26.3 found
    found=$(GOTOOLCHAIN=local go env GOVERSION 2>/dev/null) || found=go0
    dpkg --compare-versions "${found#go}" ge 1.25 && return 0
    conda_package "$cache/go-$version" "go-nocgo ==$version" || return
    # That build defaults to no cgo, and to a compiler of conda's.
    export PATH=$cache/go-$version/bin:$PATH CGO_ENABLED=1 CC=${CC:-gcc} CXX=${CXX:-g++}
    unset GOROOT
}
