# shellcheck shell=bash
# Shared by the scripts that build or lint C++. Source it, do not run it.

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../cmake/setup.sh"

warnings=(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Werror)

# install_library BUILD_DIRECTORY NAME: installs it as a user would, and goes to an empty directory.
install_library() {
    local work
    work=$(realpath "$1")/bindings/$2
    prefix=$work/prefix
    rm -rf "$work"
    cmake --install "$1" --prefix "$prefix" >/dev/null
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig CMAKE_PREFIX_PATH=$prefix
    export LD_LIBRARY_PATH=$prefix/lib
    cd "$work" || return
}

# check_format DIRECTORY_OR_FILE...
check_format() {
    find "$@" -name '*.[ch]pp' -print0 | xargs -0 "$cache/lint/bin/clang-format" --dry-run --Werror
}

# tidy FILE [FLAG...]: the project's checks, without those that take minutes over the standard
# library's templates, and those that forbid plain structs and joining source files.
tidy() {
    local IFS=, without=(-clang-analyzer-\* -misc-confusable-identifiers -misc-const-correctness
        -bugprone-reserved-identifier -misc-non-private-member-variables-in-classes
        -bugprone-suspicious-include)
    "$cache/lint/bin/clang-tidy" --quiet --checks="${without[*]}" "$1" -- -std=c++17 \
        "${warnings[@]}" -I"$root/include" "${@:2}" 2>&1 |
        sed '/ warnings\? generated\.$/d; /^Resource filename/d'
}
