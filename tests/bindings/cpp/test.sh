#!/usr/bin/env bash
# test.sh BUILD_DIRECTORY: tests seepient.hpp with and without exceptions and RTTI, from an
# installed copy.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/bindings/cpp/common.sh
source "$here/common.sh"
install_packages g++ libcmocka-dev python3
install_library "$1" cpp
read -ra library < <(pkg-config --cflags --libs seepient)

# Each function and constant of the ABI is used by the header. The exceptions are the three
# blocking calls, whose job a Stream does so that a listener can throw, and the answer that has no
# length.
unbound=$(grep -ohE '\b(seepient_\w+\(|SEEPIENT_\w+ =)' "$prefix"/include/seepient/*.h | tr -d '( =' |
    sort -u | grep -vxFf <(grep -oE '\w+' "$prefix/include/seepient/seepient.hpp") | xargs)
expected="seepient_agent_chat seepient_agent_resume seepient_ask seepient_event_answer"
if [[ $unbound != "$expected" ]]; then
    echo "The header leaves out: $unbound" >&2
    exit 1
fi

# suite NAME FLAG...
suite() {
    g++ "${warnings[@]}" "${@:2}" "$here/main.cpp" "${library[@]}" -lcmocka -pthread -o "$1"
    "./$1"
    python3 -B "$here/../scenarios.py" "$PWD/$1"
}
suite plain -std=c++17 -fno-exceptions -fno-rtti
suite sanitized -std=c++20 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
for flags in "-std=c++17" "-std=c++20 -fno-exceptions -fno-rtti"; do
    # shellcheck disable=SC2086
    g++ "${warnings[@]}" $flags -fsyntax-only "$here/main.cpp" -I"$prefix/include"
done

# The programs in docs/cpp.md, built as that page says.
python3 -B "$here/documented.py" "$root/docs/cpp.md"
