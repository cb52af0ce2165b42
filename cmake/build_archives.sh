#!/usr/bin/env bash
# build_archives.sh PREFIX: installs there the static archives that SEEPIENT_BUNDLE needs and that
# Debian and Ubuntu do not offer in a usable form. They are built from the distribution's source
# packages, so they have its security fixes as of today. CFLAGS is -O2 unless it is set.
set -euo pipefail

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

prefix=$(realpath -m "${1:?usage: build_archives.sh PREFIX}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
install_packages "${build_packages[@]}" dpkg-dev

# With lists of our own, since the system's seldom has sources.
fetch_sources() {
    local origin
    origin=$(dpkg-vendor --query vendor)
    mkdir -p lists/partial
    # shellcheck disable=SC2016 # These are apt's variables.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' "Origin: $origin" | sort -u >sources.list
    if [[ ! -s sources.list ]]; then
        echo "apt knows no archive of $origin's. Run apt-get update first." >&2
        return 1
    fi
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" source "$@" >/dev/null
}

# build_archive SOURCE_PACKAGE CMAKE_ARGUMENT...
build_archive() {
    echo "Building $1" >&2
    {
        CFLAGS="${CFLAGS--O2} -ffunction-sections -fdata-sections" cmake -S "$1"-*/ -B "build/$1" \
            -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
            -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$prefix" \
            -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}" &&
            ninja -C "build/$1" install
    } >log 2>&1 || { tail -40 log >&2 && return 1; }
}

cd "$work"
fetch_sources cjson libuv1 nghttp2 curl

build_archive cjson -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF

# Debian's own archive is not position-independent.
build_archive libuv1 -DLIBUV_BUILD_SHARED=OFF
[[ -f $prefix/lib/libuv.a ]] || mv "$prefix/lib/libuv_a.a" "$prefix/lib/libuv.a"
rm -f "$prefix"/lib/libuv.so*

build_archive nghttp2 -DENABLE_LIB_ONLY=ON -DENABLE_DOC=OFF -DENABLE_SHARED_LIB=OFF \
    -DENABLE_STATIC_LIB=ON -DBUILD_STATIC_LIBS=ON

# HTTP and SMTP. Debian's own needs Kerberos, LDAP, SSH and more, of which there are no archives.
unwanted=(ALTSVC DICT FILE FTP GOPHER IMAP LDAP LDAPS MQTT NTLM POP3 RTSP SMB TELNET TFTP)
unwanted=("${unwanted[@]/#/-DCURL_DISABLE_}")
build_archive curl "${unwanted[@]/%/=ON}" -DBUILD_CURL_EXE=OFF -DBUILD_LIBCURL_DOCS=OFF \
    -DCURL_USE_OPENSSL=ON -DUSE_NGHTTP2=ON -DCURL_ZLIB=ON -DCURL_BROTLI=OFF -DCURL_ZSTD=OFF \
    -DCURL_USE_LIBPSL=OFF -DCURL_USE_LIBSSH2=OFF -DUSE_LIBIDN2=OFF -DENABLE_MANUAL=OFF \
    -DPICKY_COMPILER=OFF
