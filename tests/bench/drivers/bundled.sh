#!/usr/bin/env bash
# bundled.sh DIRECTORY: builds the library there with its dependencies linked in.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../cmake/setup.sh"

archives=$cache/bench-archives
[[ -f $archives/lib/libcurl.a ]] || "$root/cmake/build_archives.sh" "$archives"
build "$1" -DSEEPIENT_BUNDLE=ON -DSEEPIENT_EXTRAS=OFF -DCMAKE_PREFIX_PATH="$archives" -- seepient
