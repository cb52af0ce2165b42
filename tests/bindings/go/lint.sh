#!/usr/bin/env bash
# lint.sh BUILD_DIRECTORY: gofmt, go vet and staticcheck.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/bindings/go/env.sh
source "$here/env.sh" "$1"
staticcheck=$cache/staticcheck-2026.1
conda_package "$staticcheck" "staticcheck ==${staticcheck##*-}"
# As the tests are built, so that the standard library is compiled once.
export GOFLAGS="-race -buildvcs=false"

for module in src/bindings/go tests/bindings/go tests/bench/drivers/bindings/go; do
    cd "$root/$module"
    gofmt -d . | diff /dev/null -
    go vet ./...
    "$staticcheck/bin/staticcheck" ./...
done
