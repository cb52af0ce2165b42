#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY: the declarations, the crate's tests, the shared scenarios, and the
# README's example as a user builds it.
set -euo pipefail

# shellcheck source=tests/bindings/rust/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "$1"
install_packages git make python3

export RUST_BACKTRACE=0 # Some tools panic on purpose.

seepient-sys/generate.py --check
cargo test --quiet --locked -p seepient
LD_LIBRARY_PATH=$prefix/lib "$root/tests/bindings/scenarios.py" \
    "$CARGO_TARGET_DIR/debug/examples/scenarios"
python3 -B "$root/tests/bindings/rust/outside.py"
