#!/usr/bin/env bash
# install.sh LANGUAGE BUILD_DIRECTORY: makes bin/bench-wide-LANGUAGE there, on that binding.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
bindings=$here/../../../bindings
directory=$(realpath "$2")
program=$directory/bin/bench-wide-$1

case $1 in
cpp)
    # shellcheck source=tests/bindings/cpp/common.sh
    source "$bindings/cpp/common.sh"
    install_packages g++
    g++ -std=c++17 -O2 "${warnings[@]}" -I"$root/include" "$here/wide.cpp" -o "$program" \
        -L"$directory/lib" -Wl,-rpath,"$directory/lib" -lseepient
    ;;
go)
    # shellcheck source=tests/bindings/go/env.sh
    source "$bindings/go/env.sh" "$directory"
    go build -C "$here/go" -buildvcs=false -o "$program" .
    ;;
rust)
    # shellcheck source=tests/bindings/rust/setup.sh
    source "$bindings/rust/setup.sh" "$directory"
    cargo rustc --quiet --locked --release --manifest-path "$here/rust/Cargo.toml" -- \
        -C "link-arg=-Wl,-rpath,$directory/lib"
    cp "$CARGO_TARGET_DIR/release/bench-wide-rust" "$program"
    ;;
python)
    "$here/../bindings/python/install.sh" "$directory"
    printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$directory/bench-python/bin/python" \
        "$here/wide.py" >"$program"
    chmod +x "$program"
    ;;
esac
