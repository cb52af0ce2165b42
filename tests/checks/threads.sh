#!/usr/bin/env bash
# Runs the tests in which threads meet, under ThreadSanitizer.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"

directory=$root/build-threads
tests=(api-{agent,approvals,ask,audit,delegation,file_tools,hooks,log,mcp_tools,middleware}
    api-{provider_faults,provider_host,provider_network,queue,sessions,store_requests,suspend}
    unit-{http_broker,limiter,stores_trail} faults-{simulation,soak})

install_packages libcmocka-dev
build "$directory" -DSEEPIENT_WERROR=ON -DCMAKE_BUILD_TYPE=Debug -DSEEPIENT_SANITIZE=thread \
    -- "${tests[@]}"
names="${tests[*]}"
export TSAN_OPTIONS="halt_on_error=1 suppressions='$root/tests/checks/threads.suppressions'"
# GCC 12's runtime cannot start under the wide address randomisation of newer kernels.
setarch --addr-no-randomize ctest --test-dir "$directory" \
    --parallel "$(nproc)" --output-on-failure --no-tests=error -R "^(${names// /|})\$"
