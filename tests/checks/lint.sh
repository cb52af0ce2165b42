#!/usr/bin/env bash
# lint.sh BUILD_DIRECTORY: formatting, linters, types, the layers and the export list.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"
directory=$(realpath "$1")
cd "$root"

# The formatter's output differs from version to version, so all of these are pinned.
install_packages git shellcheck
python_environment lint clang-format==14.0.6 clang-tidy==15.0.2.1 ruff==0.12.0 mypy==1.16.1 \
    gguf==0.19.0 py-rattler==0.30.0 types-tqdm==4.70.0.20270102
node_packages eslint eslint@9.39.1 globals@16.5.0
PATH=$cache/lint/bin:$cache/eslint/node_modules/.bin:$PATH

files() {
    git ls-files -z -- "$@"
}

files '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
files '*.py' | xargs -0 ruff check --quiet --no-cache --line-length 100
files '*.py' | xargs -0 ruff format --check --quiet --no-cache --line-length 100
files '*.py' ':!tests' ':!src/bindings' ':!examples/fastapi' |
    xargs -0 mypy --strict --cache-dir "$directory/mypy"
files '*.js' '*.cjs' '*.mjs' | NODE_PATH=$cache/eslint/node_modules \
    xargs -0 eslint --max-warnings 0 --config tests/checks/eslint.config.cjs
for script in tests/bindings/*/lint.sh tests/bench/lint.sh; do
    [[ ! -f $script ]] || "$script" "$directory"
done
tests/checks/layers.py
tests/checks/exports.sh "$directory/lib/libseepient.so"
files '*.c' | xargs -0 -n 8 -P "$(nproc)" clang-tidy --quiet -p "$directory" 2>&1 |
    sed '/ warnings\? generated\.$/d; /^Resource filename/d'
echo "The checks passed."
