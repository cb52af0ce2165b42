#!/usr/bin/env bash
# install.sh BUILD_DIRECTORY: builds bin/bench-seepient-go there.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=tests/bindings/go/env.sh
source "$here/../../../../bindings/go/env.sh" "$1"
go build -C "$here" -buildvcs=false -o "$build/bin/bench-seepient-go" .
