#!/usr/bin/env bash
# Installs what is missing, builds, and runs the benchmark. README.md has the arguments.
set -euo pipefail

# shellcheck source-path=SCRIPTDIR source=../../cmake/setup.sh
source "$(dirname "$0")/../../cmake/setup.sh"

# Standard output is kept for the results.
{
    install_packages python3
    if [[ ${1:-} == wide || ${1:-} == publish ]]; then
        install_packages curl nghttp2-proxy openssl
        command -v perf >/dev/null || install_packages linux-perf || echo "There will be no profile."
        "$root/cmake/install_bubblewrap.sh"
    fi
    build "$root/build" -- bench
} >&2
exec python3 -B "$root/tests/bench/runner/main.py" "$root/build/bin" "$@"
