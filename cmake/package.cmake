# The .deb that `cpack` makes. That needs the packages dpkg-dev and file.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The libseepient authors" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The library, its headers and the seepient command.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
if(NOT SEEPIENT_BUNDLE)
    # dpkg-shlibdeps goes by symbols alone, which miss curl's options and SQLite's syntax.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
           ", libcurl4 (>= 7.87), libsqlite3-0 (>= 3.37), libuv1 (>= 1.43)")
endif()

# The two kinds have the same files and ABI.
if(SEEPIENT_CORE)
    set(CPACK_PACKAGE_NAME seepient-core)
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS seepient)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS libedit2)
else()
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS seepient-core)
    set(CPACK_DEBIAN_PACKAGE_PROVIDES "seepient-core (= ${PROJECT_VERSION})")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, libedit2, libpq5, libxml2")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "chromium, git")
endif()

include(CPack)
