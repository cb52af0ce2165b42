#!/usr/bin/env bash
# Runs the C tests with counters. Fails if they reach under 90% of the lines of the library and the
# command, or miss a branch of the policy. The full report is build-coverage/coverage.txt.
# The script helper is left out: it may not open a file to write its counts to.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"

directory=$root/build-coverage
python_environment coverage gcovr==8.3
rm -rf "$directory" # Counts of files that have since gone would stop the report.
"$root/tests/run.sh" "$directory" -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS="--coverage -fprofile-update=atomic" \
    -- -E '^(binding-|bench-|limits-|packages$|abi$|guest$)'

report() {
    "$cache/coverage/bin/gcovr" --root "$root" --object-directory "$directory" "$directory/src" \
        --gcov-ignore-parse-errors negative_hits.warn --print-summary "$@"
}

cd "$root"
report --filter src/ --exclude src/script/ --txt "$directory/coverage.txt" --fail-under-line 90
report --filter 'src/gate/(policy|ceiling|grants|needs|claims)\.c' --txt-metric branch --txt - \
    --fail-under-branch 100
