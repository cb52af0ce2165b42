#!/usr/bin/env bash
# lint.sh BUILD_DIRECTORY: rustfmt, clippy and rustdoc, on the tests and the benchmark's driver too.
set -euo pipefail

# shellcheck source=tests/bindings/rust/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "$1"

cargo fmt --all --check
cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked --workspace --no-deps
