#!/usr/bin/env bash
# Installs what is missing, builds the library and the game, and plays. --help lists the arguments.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=cmake/setup.sh
source "$here/../../cmake/setup.sh"
game=$root/build/game

{
    install_packages fonts-dejavu-core g++ libsdl2-dev libsdl2-ttf-dev
    build "$root/build" -- seepient-cli
    cmake --install "$root/build" --prefix "$game/prefix" >/dev/null
    cmake -S "$here" -B "$game" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_PREFIX_PATH="$game/prefix"
    ninja -C "$game"
} >&2
exec "$game/village" "$@"
