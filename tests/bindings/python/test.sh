#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY [PYTEST_ARGUMENT...]: makes a wheel of the library that is built there,
# installs it outside the checkout, and tests that.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=tests/bindings/python/environment.sh
source "$here/environment.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
wheel=$("$root/src/bindings/python/build-wheel.sh" "$work" "$1")

# This environment has nothing else in it, not even Pydantic.
python3 -m venv --without-pip "$work/venv"
"$tools/pip" --python "$work/venv/bin/python" install --quiet --no-index "$wheel"

export PYTHONDONTWRITEBYTECODE=1 SEEPIENT_VENV=$work/venv QUICKJS_PREFIX=$quickjs
packages=("$work"/venv/lib/python*/site-packages)
cd "$work"
"$here/../scenarios.py" "$work/venv/bin/python" "$here/program.py"
PYTHONPATH=${packages[0]} "$tools/pytest" --quiet -p no:cacheprovider "$here" "${@:2}"
