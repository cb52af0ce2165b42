#!/usr/bin/env bash
# measure.sh [SECONDS]: builds the game, and measures the library's share of its frames while 200
# characters talk. docs/game.md has the method.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=cmake/setup.sh
source "$here/../../../cmake/setup.sh"

install_packages python3 xauth xvfb
"$root/examples/game/play.sh" --help >/dev/null
# Xvfb has no GPU, and imitating one would take both cores.
SDL_FRAMEBUFFER_ACCELERATION=0 exec xvfb-run -a -s "-screen 0 960x664x24" \
    python3 -B "$here/crowd.py" "$root/build/game/village" "${1:-30}"
