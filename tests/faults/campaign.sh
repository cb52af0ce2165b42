#!/usr/bin/env bash
# Runs a harness at length, from a build that tests/run.sh has made. See docs/faults.md.
# usage: tests/faults/campaign.sh simulation|soak|memory|crashes|disks [BUILD_DIRECTORY]
set -euo pipefail

harness=${2:-$(dirname "${BASH_SOURCE[0]}")/../../build}/bin/faults-${1:-}

# With its caches for threads off, glibc's count of the heap is exact.
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0

case ${1:-} in
simulation)
    # Eight processes of 125,000 runs, each with seeds of its own.
    seq 1 1000000 7000001 | xargs -n 1 -P 8 "$harness" 125000
    ;;
soak) "$harness" 1200 10 15000 ;;
memory) "$harness" 1 ;;
crashes) "$harness" 1 1000 ;;
disks) "$harness" 1 ;;
*)
    sed -n 's/^# usage/usage/p' "${BASH_SOURCE[0]}" >&2
    exit 2
    ;;
esac
