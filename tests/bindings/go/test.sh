#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY: the Go binding's tests, all under the race detector.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/bindings/go/env.sh
source "$here/env.sh" "$1"
install_packages python3
export GOFLAGS="-race -buildvcs=false" GORACE=atexit_sleep_ms=0

go test -C "$here" -count=1 -vet=off -timeout 5m .
go build -C "$here" -o "$build/go/scenarios" ./scenarios
python3 "$here/../scenarios.py" "$build/go/scenarios"
python3 -B "$here/readme.py" "$build"
