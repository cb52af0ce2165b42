#!/usr/bin/env bash
# Formats and lints the C++ header, its tests and its benchmark driver, with the tools that
# tests/checks/lint.sh has installed.
set -euo pipefail

# shellcheck source=tests/bindings/cpp/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
install_packages g++ libcmocka-dev
cd "$root"

check_format include tests/bindings/cpp tests/bench/drivers/bindings/cpp
tidy tests/bindings/cpp/main.cpp
tidy tests/bench/drivers/bindings/cpp/main.cpp -Itests/bench
