#!/usr/bin/env bash
# lint.sh BUILD_DIRECTORY: the formatter, the linter and the type checker.
set -euo pipefail

directory=$(realpath "$1")
# shellcheck source=tests/bindings/python/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
cd "$root"

folders=(src/bindings/python examples/fastapi tests/bindings/python
    tests/bench/drivers/bindings/python)
"$tools/ruff" format --check --quiet --no-cache --line-length 100 "${folders[@]}"
"$tools/ruff" check --quiet --no-cache --line-length 100 --target-version py310 \
    --extend-select ASYNC,B,E501,I,UP "${folders[@]}"
"$tools/mypy" --strict --cache-dir "$directory/mypy-binding" \
    src/bindings/python/seepient examples/fastapi/chat.py tests/bindings/python/typing_check.py
