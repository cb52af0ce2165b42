#!/usr/bin/env bash
# lint.sh: StyLua and Luacheck.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/../../../cmake/setup.sh"
stylua=$cache/stylua-2.5.2
conda_package "$stylua" "stylua ==${stylua##*-}"
install_packages lua-check

cd "$root/examples/neovim"
"$stylua/bin/stylua" --check .
luacheck --quiet .
