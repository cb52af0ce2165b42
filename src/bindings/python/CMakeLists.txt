# What pip puts in the package beside its Python: the library, the script helper and the command.

cmake_minimum_required(VERSION 3.22)
project(seepient-python LANGUAGES C)

set(SEEPIENT_PREFIX "" CACHE PATH "Take the library from this installation, and do not build it")
set(top ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)

if(SEEPIENT_PREFIX)
    file(REAL_PATH ${SEEPIENT_PREFIX}/lib/libseepient.so.0 library)
    install(PROGRAMS ${SEEPIENT_PREFIX}/lib/seepient-script DESTINATION lib OPTIONAL)
    install(PROGRAMS ${SEEPIENT_PREFIX}/bin/seepient DESTINATION bin)
else()
    set(SEEPIENT_INSTALL ON CACHE BOOL "Build the command")
    set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the command looks for the library")
    add_subdirectory(${top} seepient EXCLUDE_FROM_ALL)
    add_custom_target(programs ALL DEPENDS seepient-cli)
    set(library $<TARGET_FILE:seepient>)
    if(TARGET seepient-script)
        install(TARGETS seepient-script DESTINATION lib)
    endif()
    install(TARGETS seepient-cli DESTINATION bin)
endif()

# A wheel cannot hold links, so the file takes the name that programs ask for.
install(PROGRAMS ${library} DESTINATION lib RENAME libseepient.so.0)
install(FILES ${top}/LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
