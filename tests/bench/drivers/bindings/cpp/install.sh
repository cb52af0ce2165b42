#!/usr/bin/env bash
# install.sh BUILD_DIRECTORY: builds bin/bench-seepient-cpp there, against the library there.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=cmake/setup.sh
source "$here/../../../../../cmake/setup.sh"
directory=$(realpath "$1")

install_packages g++
g++ -std=c++17 -O2 -I"$root/include" -I"$root/tests/bench" "$here/main.cpp" \
    -L"$directory/lib" -Wl,-rpath,"$directory/lib" -lbench-contract -lseepient -lz \
    -o "$directory/bin/bench-seepient-cpp"
