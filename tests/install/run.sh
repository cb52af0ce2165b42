#!/usr/bin/env bash
# run.sh BUILD PLACE: installs that build under PLACE, and there builds examples/ask.c against it,
# as PLACE/by-cmake and PLACE/by-pkg-config. The tests call this and run them.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cmake --install "$1" --prefix "$2/staged"
cd "$2"
mv staged prefix # Nothing may depend on where it was first put.
cp "$here/consumer/CMakeLists.txt" "$here/../../examples/ask.c" .

cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"
cmake --build build
cp build/ask by-cmake

export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
read -ra flags <<<"${CFLAGS:-} $(pkg-config --cflags --libs seepient)"
cc -std=c99 -pedantic-errors ask.c "${flags[@]}" -Wl,-rpath,"$PWD/prefix/lib" -o by-pkg-config
