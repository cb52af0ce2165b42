#!/usr/bin/env bash
# install.sh node|python|rig|fantasy: installs those peers in the cache, and prints the directory.
# The compiled ones are linted here and not in CI, because their libraries take minutes to build.
set -euo pipefail

# shellcheck source-path=SCRIPTDIR source=../../../../cmake/setup.sh
source "$(dirname "$0")/../../../../cmake/setup.sh"

source=$root/tests/bench/drivers/peers/${1:-}
directory=$cache/bench-${1:-}
node_version=24.16.0

# The peers need a newer Node.js than Debian's or Ubuntu's, and their figures depend on its version.
install_node_peers() {
    conda_package "$cache/node-$node_version" "nodejs ==$node_version"
    PATH=$cache/node-$node_version/bin:$PATH
    mkdir -p "$directory"
    cd "$directory"
    cp "$source"/* .
    ln -sf "$(command -v node)" node
    cmp --silent package.json installed.json && return 0
    npm install --ignore-scripts --no-audit --no-fund --loglevel=error
    cp package.json installed.json
}

install_python_peers() {
    local requirements
    mapfile -t requirements <"$source/requirements.txt"
    python_environment bench-python "${requirements[@]}"
}

install_rig() {
    least_rust=1.95 install_rust
    cd "$source"
    export CARGO_TARGET_DIR=$directory
    cargo build --quiet --release --locked
    cargo clippy --quiet --release --locked -- --deny warnings
}

install_fantasy() {
    install_go
    cd "$source"
    export GOTOOLCHAIN=auto # Fantasy may need a later Go, which then comes as a module
    go build -o "$directory/bench-fantasy" .
    go vet .
}

case ${1:-} in
node) install_node_peers ;;
python) install_python_peers ;;
rig) install_rig ;;
fantasy) install_fantasy ;;
*)
    echo "usage: install.sh node|python|rig|fantasy"
    exit 2
    ;;
esac >&2
echo "$directory"
