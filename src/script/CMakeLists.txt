# The helper that runs script tools. Without QuickJS it is left out, and such tools are refused.

set(QUICKJS_PREFIX "" CACHE PATH "Where QuickJS is installed, if not with the system")
file(GLOB from_setup $ENV{HOME}/.cache/seepient/quickjs-*) # see cmake/setup.sh
find_path(QUICKJS_INCLUDE_DIR quickjs/quickjs.h HINTS ${QUICKJS_PREFIX} ${from_setup}
          PATH_SUFFIXES include)
find_library(QUICKJS_LIBRARY libquickjs.a HINTS ${QUICKJS_PREFIX} ${from_setup}
             PATH_SUFFIXES lib lib/quickjs quickjs)
if(QUICKJS_INCLUDE_DIR)
    # Releases without that tag are from before 2025, and too old to trust.
    file(STRINGS ${QUICKJS_INCLUDE_DIR}/quickjs/quickjs.h is_recent REGEX JS_TAG_SHORT_BIG_INT)
endif()
if(NOT is_recent OR NOT QUICKJS_LIBRARY)
    unset(QUICKJS_INCLUDE_DIR CACHE)
    unset(QUICKJS_LIBRARY CACHE)
    message(WARNING "QuickJS 2025.04.26 or later was not found, so script tools are left out. "
                    "See docs/script-tools.md.")
    return()
endif()

add_executable(seepient-script line.c main.c memory.c natives.c ../os/lockdown.c ../os/seccomp.c)
target_include_directories(seepient-script PRIVATE ..)
target_include_directories(seepient-script SYSTEM PRIVATE ${QUICKJS_INCLUDE_DIR})
target_link_libraries(seepient-script PRIVATE ${QUICKJS_LIBRARY} ${seepient_dependencies})
set(prelude ${CMAKE_CURRENT_SOURCE_DIR}/prelude.js)
set_source_files_properties(main.c PROPERTIES OBJECT_DEPENDS ${prelude}
                                              COMPILE_DEFINITIONS PRELUDE="${prelude}")

# A sanitizer needs more address space and system calls than the helper leaves itself.
target_compile_options(seepient-script PRIVATE -fno-sanitize=all)
target_link_options(seepient-script PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,relro,-z,now)

# It goes beside the file that the library's code is in.
set(destination ${CMAKE_INSTALL_BINDIR})
if(NOT SEEPIENT_STATIC)
    set(destination ${CMAKE_INSTALL_LIBDIR})
    set_target_properties(seepient-script PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:seepient>)
endif()
if(SEEPIENT_INSTALL)
    install(TARGETS seepient-script DESTINATION ${destination})
endif()
add_dependencies(seepient seepient-script)
