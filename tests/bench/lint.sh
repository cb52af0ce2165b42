#!/usr/bin/env bash
# lint.sh BUILD_DIRECTORY: the drivers in C++, Go and Rust that no binding's lint.sh covers.
# Rig's and Fantasy's are only formatted here; drivers/peers/install.sh lints them.
set -euo pipefail

drivers=$(cd "$(dirname "$0")/drivers" && pwd)
bindings=$drivers/../../bindings
directory=$(realpath "$1")

# shellcheck source=tests/bindings/cpp/common.sh
source "$bindings/cpp/common.sh"
check_format "$drivers/wide"
tidy "$drivers/wide/wide.cpp"

# shellcheck source=tests/bindings/go/env.sh
source "$bindings/go/env.sh" "$directory"
gofmt -d "$drivers/wide" "$drivers/peers" | diff /dev/null -
go vet -C "$drivers/wide/go" -race -buildvcs=false . # as the binding is, which is then compiled

# shellcheck source=tests/bindings/rust/setup.sh
source "$bindings/rust/setup.sh" "$directory"
rustfmt --check --edition 2024 "$drivers/wide/rust/main.rs" "$drivers/peers/rig/src/main.rs"
cargo clippy --quiet --locked --manifest-path "$drivers/wide/rust/Cargo.toml" -- -D warnings
