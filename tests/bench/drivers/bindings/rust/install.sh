#!/usr/bin/env bash
# install.sh BUILD_DIRECTORY: builds the driver, against the library that is there.
set -euo pipefail

# shellcheck source=tests/bindings/rust/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../../bindings/rust/setup.sh" "$1"

cargo rustc --quiet --locked --release -p bench-seepient-rust -- \
    -C "link-arg=-Wl,-rpath,$directory/lib"
cp "$CARGO_TARGET_DIR/release/bench-seepient-rust" "$directory/bin/"
