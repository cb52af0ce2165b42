# A user's project that builds libseepient as a part of itself, and notices if that changes it.
cmake_minimum_required(VERSION 3.22)
project(game C)
enable_testing()
include(FetchContent)

set(CMAKE_C_STANDARD 99)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
set(CURL_INCLUDE_DIRS own/curl CACHE PATH "The game's own")
add_library(PkgConfig::SQLITE INTERFACE IMPORTED)

function(describe_self out)
    set(facts "")
    foreach(name BUILD_SHARED_LIBS BUILD_TESTING CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_C_STANDARD
                 CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_LIBRARY_OUTPUT_DIRECTORY
                 CMAKE_RUNTIME_OUTPUT_DIRECTORY CPACK_GENERATOR CURL_INCLUDE_DIRS CURL_FOUND)
        list(APPEND facts "${name}=${${name}}")
    endforeach()
    foreach(name COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
        get_directory_property(value ${name})
        list(APPEND facts "${name}=${value}")
    endforeach()
    set(${out} "${facts}" PARENT_SCOPE)
endfunction()

describe_self(before)
if(GIT_URL)
    FetchContent_Declare(seepient GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(seepient)
else()
    # Where it was fetched to and built, so that nothing is compiled twice.
    add_subdirectory(${PROJECT_BINARY_DIR}/_deps/seepient-src _deps/seepient-build)
endif()
describe_self(after)
if(NOT before STREQUAL after)
    message(FATAL_ERROR "The game's settings changed from\n${before}\nto\n${after}")
endif()

add_library(plugin MODULE plugin.c)
target_link_libraries(plugin PRIVATE seepient::seepient)
