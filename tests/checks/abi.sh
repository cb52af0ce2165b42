#!/usr/bin/env bash
# abi.sh LIBRARY [--renew]: fails if the library and the public headers have changed or lost anything
# that the baseline has. Additions pass. With --renew, it makes them the baseline.
#
# abidiff sees only what an exported symbol can reach, which leaves out enums with no name, and needs
# debugging information. So it is given a probe, with a variable for each part of the ABI.
set -euo pipefail
export LC_ALL=C

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"
install_packages abigail-tools

library=$(realpath "${1:?usage: abi.sh LIBRARY [--renew]}")
headers=${SEEPIENT_HEADERS:-$root/include}
baseline=$root/tests/checks/baseline.abi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo '#include <seepient/seepient.h>' >header.h
# One declaration or member a line.
cpp -P -I "$headers" header.h | tr '\n' ' ' | sed -E 's/[;{]/&\n/g' >declarations

# The type of each, and its symbol's version.
probe_functions() {
    nm --dynamic --defined-only "$library" | tr . _ |
        sed -nE 's/.* T (\w+)@@(\w+)$/__typeof__(\1) *\1__\2;/p'
}

probe_constants() {
    {
        grep -oE '\bSEEPIENT_[A-Z0-9_]+' declarations
        cpp -dM -I "$headers" header.h | sed -nE 's/^#define (SEEPIENT_\w+) [(0-9].*/\1/p'
    } | sort -u | sed -E 's/.*/enum is_& { is_& = & } constant_&;/'
}

# The place and type of each member, so that more can follow the last.
probe_method_tables() {
    local kind name table
    sed -nE '/^ *typedef struct seepient_\w+ \{/,/^ *\}/ {
        s/^ *typedef struct (\w+) \{/table \1/p; t
        s/^[^(]*\(\*(\w+)\)\(.*/member \1/p; t
        s/^[^(}]*\b(\w+);$/member \1/p
    }' declarations | while read -r kind name; do
        [[ $kind == table ]] && table=$name && continue
        local probe=${table}__$name
        echo "__typeof__((($table *)0)->$name) $probe;"
        echo "enum at_$probe { at_$probe = offsetof($table, $name) } ${probe}__at;"
    done
}

{ cat header.h && probe_functions && probe_constants && probe_method_tables; } >probe.c

# Without the tables' own members, which would make every function that takes one change with it.
soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
cc -g -femit-struct-debug-baseonly -shared -fPIC -I "$headers" probe.c -Wl,-soname,"$soname" -o probe
abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture --no-elf-needed \
    --type-id-style hash --out-file probe.abi probe

if [[ ${2:-} == --renew ]]; then
    cp probe.abi "$baseline"
elif ! abidiff --no-default-suppression --no-added-syms "$baseline" probe.abi; then
    echo "This would break programs that were built before. Undo it, or if the version that has" \
        "the baseline was never released, run: tests/checks/abi.sh LIBRARY --renew" >&2
    exit 1
fi
