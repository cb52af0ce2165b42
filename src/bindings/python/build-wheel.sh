#!/usr/bin/env bash
# Makes a wheel that holds the library and all that it links to, and prints its path.
# usage: build-wheel.sh OUTPUT_DIRECTORY [BUILD_DIRECTORY]
# A build directory must be built already. Without one, the library is built in build/.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../cmake/setup.sh"

output=$(realpath -m "${1:?usage: build-wheel.sh OUTPUT_DIRECTORY [BUILD_DIRECTORY]}")
directory=${2:-$root/build}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

{
    [[ -n ${2:-} ]] || build "$directory" -- seepient-cli
    python_environment wheel auditwheel==6.8.2 patchelf==0.19.3.0 pip==25.1.1 \
        scikit-build-core==1.2.1
    PATH=$cache/wheel/bin:$PATH
    cmake --install "$directory" --prefix "$work/prefix" --strip >/dev/null
    pip wheel --quiet --disable-pip-version-check --no-build-isolation --no-deps \
        --config-settings "cmake.define.SEEPIENT_PREFIX=$work/prefix" \
        --wheel-dir "$work/plain" "$root/src/bindings/python"
    auditwheel repair --wheel-dir "$work/whole" "$work"/plain/*.whl >"$work/log" 2>&1 ||
        { cat "$work/log" && exit 1; }
} >&2

wheel=$(basename "$work"/whole/*.whl)
install -D --mode=644 "$work/whole/$wheel" "$output/$wheel"
echo "$output/$wheel"
