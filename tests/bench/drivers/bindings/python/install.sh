#!/usr/bin/env bash
# install.sh BUILD_DIRECTORY: makes bin/bench-seepient-python there, and its twin for asyncio.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../../../cmake/setup.sh"

directory=$(realpath "$1")
environment=$directory/bench-python
driver=$root/tests/bench/drivers/bindings/python/driver.py

wheel=$("$root/src/bindings/python/build-wheel.sh" "$directory/wheels" "$directory")
python3 -m venv --clear --without-pip "$environment"
"$cache/wheel/bin/pip" --python "$environment/bin/python" install --quiet --no-index "$wheel"

# wrap SUFFIX [ARGUMENT]
wrap() {
    local program=$directory/bin/bench-seepient-python$1
    printf '#!/bin/sh\nexec "%s" "%s" %s "$@"\n' "$environment/bin/python" "$driver" "${2:-}" \
        >"$program"
    chmod +x "$program"
}

wrap ""
wrap -asyncio --asyncio
