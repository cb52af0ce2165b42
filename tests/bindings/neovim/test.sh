#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY: the plug-in in a real Neovim, which has another libuv than the library's.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/../../../cmake/setup.sh"
nvim=$cache/nvim-0.12.2
conda_package "$nvim" "nvim ==${nvim##*-}"
python_environment pynvim pynvim==0.6.0

NVIM_PROGRAM=$nvim/bin/nvim LIBRARY_DIRECTORY=$(cd "$1/lib" && pwd) \
    "$cache/pynvim/bin/python" -B "$root/tests/bindings/neovim/plugin.py" "${@:2}"
