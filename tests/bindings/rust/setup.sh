# shellcheck shell=bash
# Source it with a build directory as $1. Cargo then finds the library that is built there.

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../cmake/setup.sh"
install_rust

directory=$(realpath "$1")
workspace=$root/src/bindings/rust
prefix=$directory/rust/prefix
cmake --install "$directory" --prefix "$prefix" >/dev/null

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
export CARGO_TARGET_DIR=$directory/rust/target CARGO_INCREMENTAL=0
cd "$workspace" || exit
