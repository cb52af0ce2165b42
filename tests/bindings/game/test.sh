#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY: builds the game against an installed library, and plays it under Xvfb.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/bindings/cpp/common.sh
source "$here/../cpp/common.sh"
install_packages fonts-dejavu-core g++ libsdl2-dev libsdl2-ttf-dev python3-pil strace xauth \
    xdotool xvfb
install_library "$1" game

cmake -S "$root/examples/game" -B . -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_CXX_FLAGS="${warnings[*]} -D_GLIBCXX_ASSERTIONS"
ninja
# Debian's own Python is the one that has Debian's Pillow.
SDL_FRAMEBUFFER_ACCELERATION=0 xvfb-run -a -s "-screen 0 960x664x24 -noreset" \
    /usr/bin/python3 -B "$here/play.py" "$PWD/village"
