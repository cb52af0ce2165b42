# The libraries that libseepient is built on. Results go in the cache, which a parent project shares,
# so every name here has our prefix.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

set(seepient_modules libcjson>=1.7.15 libcurl>=7.87 libcrypto>=3 sqlite3>=3.37 libuv>=1.43)
set(seepient_reads_html OFF)

if(NOT SEEPIENT_CORE)
    list(APPEND seepient_modules libpcre2-8 yaml-0.1>=0.2.2)

    # Only their headers are needed, and may be missing. The libraries are loaded on first use.
    pkg_check_modules(SEEPIENT_LIBPQ libpq)
    pkg_check_modules(SEEPIENT_XML libxml-2.0>=2.9.13)
    if(SEEPIENT_LIBXML2 AND SEEPIENT_XML_FOUND)
        set(seepient_reads_html ON)
    endif()
endif()

if(SEEPIENT_BUNDLE)
    include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
    set(seepient_dependencies seepient-archives Threads::Threads m)
else()
    pkg_check_modules(SEEPIENT_MODULES REQUIRED IMPORTED_TARGET ${seepient_modules})
    set(seepient_dependencies PkgConfig::SEEPIENT_MODULES Threads::Threads m)
endif()
