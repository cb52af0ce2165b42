# The target seepient-archives: the dependencies, and theirs in turn, as static archives. The export
# list then hides their symbols, so that they and a host's own copies never meet.

if(SEEPIENT_STATIC)
    message(FATAL_ERROR "Only a shared library can hide its dependencies. "
                        "Turn off SEEPIENT_STATIC or SEEPIENT_BUNDLE.")
endif()

pkg_check_modules(SEEPIENT_BUNDLED REQUIRED ${seepient_modules})

# A curl that CMake built names its dependencies by path, and others do with -l.
set(names "")
set(directories ${SEEPIENT_BUNDLED_STATIC_LIBRARY_DIRS})
foreach(flag IN LISTS SEEPIENT_BUNDLED_STATIC_LDFLAGS)
    if(flag MATCHES "^-l(.+)$")
        list(APPEND names ${CMAKE_MATCH_1})
    elseif(flag MATCHES "^(/.*)/lib([^/]+)\\.(a|so)$")
        list(APPEND directories ${CMAKE_MATCH_1})
        list(APPEND names ${CMAKE_MATCH_2})
    endif()
endforeach()
list(REMOVE_DUPLICATES names)
list(REMOVE_ITEM names c dl gcc gcc_s m pthread rt)

set(archives "")
set(missing "")
foreach(name IN LISTS names)
    find_library(SEEPIENT_ARCHIVE_${name} lib${name}.a HINTS ${directories})
    if(SEEPIENT_ARCHIVE_${name})
        list(APPEND archives ${SEEPIENT_ARCHIVE_${name}})
    else()
        string(APPEND missing " lib${name}.a")
    endif()
endforeach()
if(missing)
    message(FATAL_ERROR "SEEPIENT_BUNDLE needs these archives:${missing}. Make a set with "
                        "cmake/build_archives.sh, or use your own, and name its prefix in "
                        "CMAKE_PREFIX_PATH in a new build directory. See docs/packaging.md.")
endif()

add_library(seepient-archives INTERFACE IMPORTED)
target_include_directories(seepient-archives INTERFACE ${SEEPIENT_BUNDLED_INCLUDE_DIRS})
target_link_libraries(seepient-archives INTERFACE -Wl,--start-group ${archives} -Wl,--end-group)
