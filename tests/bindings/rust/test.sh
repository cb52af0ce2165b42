#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY: the declarations, the crate's tests, the shared scenarios, and the
# README's examples as a user builds them.
set -euo pipefail

# shellcheck source=tests/bindings/rust/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "$1"
install_packages git liblsan0 make python3

export RUST_BACKTRACE=0 # Some tools panic on purpose.

seepient-sys/generate.py --check
# LeakSanitizer needs no help from the compiler, and sees both Rust's memory and the library's.
cargo test --quiet --locked -p seepient --test api \
    --config "target.'cfg(all())'.runner = ['env', 'LD_PRELOAD=liblsan.so.0']"
cargo test --quiet --locked -p seepient --doc
cargo build --quiet --locked -p seepient --example scenarios
LD_LIBRARY_PATH=$prefix/lib "$root/tests/bindings/scenarios.py" \
    "$CARGO_TARGET_DIR/debug/examples/scenarios"
python3 -B "$root/tests/bindings/rust/outside.py"
