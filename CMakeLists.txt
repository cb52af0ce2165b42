cmake_minimum_required(VERSION 3.22)

file(STRINGS include/seepient/types.h version REGEX "define SEEPIENT_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(seepient VERSION ${version} LANGUAGES C
        DESCRIPTION "Run an LLM agent inside your program, and stay in control of it")

option(SEEPIENT_STATIC "Build a static library instead of a shared one" OFF)
option(SEEPIENT_CORE "Build only the engine, on five dependencies" OFF)
option(SEEPIENT_BUNDLE "Link the dependencies into the shared library, and hide them" OFF)
option(SEEPIENT_LIBXML2 "Build read_website, if libxml2 is found" ON)
option(SEEPIENT_INSTALL "Build the command, and add install rules" ${PROJECT_IS_TOP_LEVEL})
option(SEEPIENT_EXTRAS "Build the tests, examples and benchmark" ${PROJECT_IS_TOP_LEVEL})
option(SEEPIENT_WERROR "Treat warnings as errors" OFF)
set(SEEPIENT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed")
endif()
include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
add_subdirectory(src)

if(SEEPIENT_INSTALL)
    include(cmake/install.cmake)
    if(PROJECT_IS_TOP_LEVEL)
        include(cmake/package.cmake)
    endif()
endif()

if(SEEPIENT_EXTRAS)
    # Those of the dependencies that tests and drivers call themselves.
    pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
    pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
    pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
    pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
    pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)

    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(tests/bench)
    # They expect the whole library.
    if(NOT SEEPIENT_CORE)
        add_subdirectory(tests)
    endif()
    # These measure libc's heap, or make builds of their own, so a sanitizer has nothing to add.
    if(TARGET test-support AND NOT (SEEPIENT_SANITIZE OR SEEPIENT_STATIC OR SEEPIENT_BUNDLE))
        add_subdirectory(tests/guest)
        add_subdirectory(tests/install)
    endif()
endif()
