#!/usr/bin/env bash
# Fuzzes each target until it has had its time on the processor, or has found something, and prints
# the table of docs/fuzzing.md. It takes only idle time, and goes on where it last stopped.
# usage: tests/fuzz/run.sh [SECONDS [TARGET...]]     600 by default; 0 only prints the table
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"
cd "$root/src"

# The code that each is aimed at. Its strings go into the dictionary, and its lines are counted.
declare -A aims=(
    [sse]="io/sse.c"
    [codec]="providers/codecs/*_reply.c providers/codecs/assembly.c base/json_forms.c
        providers/reply.c providers/fault.c"
    [options]="base/shape.c api/table.c providers/options.c gate/options.c agent/observing.c
        brokers/mcp/settings.c tools/draft.c tools/claims.c tools/entry.c tools/connectors/http.c
        tools/connectors/mapping.c tools/builtins/edit_file.c tools/builtins/render_widget.c"
    [schema]="tools/schema/*.c"
    [template]="tools/declared/*.c tools/openapi/*.c"
    [jsonpath]="tools/jsonpath/*.c base/json_scan.c"
    [mcp]="brokers/mcp/rpc.c brokers/mcp/handshake.c brokers/mcp/listing.c brokers/mcp/mirror.c
        brokers/mcp/oauth/syntax.c tools/mcp/content.c tools/mcp/tools.c"
    [snapshot]="agent/snapshot.c agent/suspension.c agent/entries.c base/message_saved.c"
    [text]="base/yaml.c base/skill.c base/redact.c base/unescape.c base/diff.c tools/web/charset.c
        tools/web/markdown.c tools/web/prose.c"
)

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(sse codec options schema template jsonpath mcp snapshot text)
work=$root/build-fuzz
counting=$work/coverage
turn=100

# sum TARGET COLUMN: of its ledger, where each turn has CPU seconds, executions and edges covered.
sum() {
    awk -v column="$2" '{ sum += $column } END { printf "%d\n", sum }' "$work/$1/ledger"
}

prepare() {
    mkdir -p "$work/$1"/{corpus,findings}
    touch "$work/$1/ledger"
    # shellcheck disable=SC2086 # The aims are patterns.
    grep -ohE '"[^"\ ]{2,48}"' ${aims[$1]} | grep -v '\.h"' | sort -u |
        cat - "$root/tests/fuzz/words/$1.dict" >"$work/$1/dictionary"
    printf '%s\n' '"\x0a====\x0a"' >>"$work/$1/dictionary"
}

is_due() {
    (($(sum "$1" 1) < seconds)) && [[ -z $(ls "$work/$1/findings") ]]
}

# The limit on CPU time ends a turn. The clock cannot, since an idle process may wait for long.
take_turn() {
    local here=$work/$1 left used TIMEFORMAT='%U %S'
    left=$((seconds - $(sum "$1" 1)))
    ulimit -S -t $((left < turn ? left + 1 : turn))
    used=$({ time chrt --idle 0 "$work/bin/fuzz-$1" -dict="$here/dictionary" -max_len=4096 \
        -timeout=0 -report_slow_units=1000000 -print_funcs=0 -print_final_stats=1 \
        -artifact_prefix="$here/findings/" "$here/corpus" "$root/tests/fuzz/seeds/$1" \
        >"$here/log" 2>&1 || true; } 2>&1)
    awk -v used="${used##*$'\n'}" '
        $3 == "cov:" { edges = $4 }
        $1 == "stat::number_of_executed_units:" { runs = $2 }
        END { split(used, part); print part[1] + part[2], runs + 0, edges + 0; exit !runs }
    ' "$here/log" >>"$here/ledger" || cp "$here/log" "$here/findings/did-not-run"
}

# Whichever has had the least time goes next, so that a campaign that is cut short is an even one.
campaign() {
    local target next
    local -A running=()
    while :; do
        next=$(for target in "${targets[@]}"; do
            [[ " ${running[*]} " == *" $target "* ]] || ! is_due "$target" ||
                echo "$(sum "$target" 1) $target"
        done | sort -n | awk 'NR == 1 { print $2 }')
        if [[ $next ]] && ((${#running[@]} < $(nproc))); then
            take_turn "$next" &
            running[$!]=$next
        elif ((${#running[@]})); then
            wait -n -p target "${!running[@]}"
            unset "running[$target]"
        else
            break
        fi
    done
}

# The share of the aimed-at lines that the corpus reaches. The file `lines` shows each of them.
coverage() {
    local here=$work/$1 program=$counting/bin/fuzz-$1
    # For a path with a directory it would call mkdir, which a target may not.
    env -C "$here" LLVM_PROFILE_FILE=raw "$program" -runs=0 -artifact_prefix=findings/ corpus \
        "$root/tests/fuzz/seeds/$1" &>"$here/coverage-log" || { echo "failed" && return; }
    llvm-profdata merge -o "$here/profile" "$here/raw"
    # shellcheck disable=SC2086
    set -- "$program" -instr-profile="$here/profile" ${aims[$1]}
    llvm-cov show "$@" >"$here/lines"
    llvm-cov report "$@" | awk '$1 == "TOTAL" { printf "%d%% of %d", $10, $8 }'
}

install_packages clang libclang-rt-dev libcmocka-dev llvm
for target in "${targets[@]}"; do
    prepare "$target"
done
clang=(-DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None)
if ((seconds)); then
    build "$work" "${clang[@]}" -DCMAKE_C_FLAGS=-O1 \
        -DSEEPIENT_SANITIZE=address,undefined,fuzzer-no-link -- fuzz >&2
    campaign
fi

build "$counting" "${clang[@]}" -DCMAKE_C_FLAGS="-fprofile-instr-generate -fcoverage-mapping" \
    -DSEEPIENT_SANITIZE=fuzzer-no-link -- fuzz >&2
echo "| Target | CPU seconds | Executions | Edges | Lines reached |"
echo "| --- | ---: | ---: | ---: | ---: |"
for target in "${targets[@]}"; do
    echo "| \`$target\` | $(sum "$target" 1) | $(sum "$target" 2) |" \
        "$(awk 'END { print $3 }' "$work/$target/ledger") | $(coverage "$target") |"
done
for target in "${targets[@]}"; do
    find "$work/$target/findings" -type f -printf "Found %p: see $work/$target/log\n"
done | awk '{ print } END { exit NR > 0 }'
