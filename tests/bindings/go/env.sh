# shellcheck shell=bash
# Source it with a build directory. Puts Go on PATH, and the built library where cgo finds it.

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../cmake/setup.sh"
build=$(cd "$1" && pwd)
install_packages gcc libc6-dev pkg-config
install_go

mkdir -p "$build/go"
cat >"$build/go/seepient.pc" <<PC
Name: seepient
Description: The library where it was built
Version: 0
Cflags: -I"$root/include"
Libs: -L"$build/lib" -lseepient -Wl,-rpath,"$build/lib"
PC
export PKG_CONFIG_PATH=$build/go GOTOOLCHAIN=local GOWORK=off
# Go's cache knows nothing of what pkg-config says or of the headers, so the flags name both.
digest=$(cat "$build/go/seepient.pc" "$root"/include/seepient/*.h | cksum | tr ' ' _)
export CGO_CFLAGS="-O2 -DSEEPIENT_HEADERS=$digest"
