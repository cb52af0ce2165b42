#!/usr/bin/env bash
# Formats and lints the game, with the tools that tests/checks/lint.sh has installed.
set -euo pipefail

# shellcheck source=tests/bindings/cpp/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cpp/common.sh"
install_packages g++ libsdl2-dev libsdl2-ttf-dev
cd "$root"

check_format examples/game
# As one translation unit, so that the headers are read once.
read -ra flags < <(pkg-config --cflags SDL2_ttf | sed 's/-I/-isystem/g')
for file in examples/game/*.cpp; do
    [[ $file == */main.cpp ]] || flags+=(-include "$root/$file")
done
tidy examples/game/main.cpp -DFONT='""' "${flags[@]}"
