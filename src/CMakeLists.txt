set(layers api agent providers tools gate brokers stores io os base)
list(TRANSFORM layers APPEND "/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})

if(SEEPIENT_CORE)
    include(core/sources.cmake)
elseif(SEEPIENT_LIBPQ_FOUND)
    list(REMOVE_ITEM sources io/postgres/absent.c)
    file(GLOB postgres_sources io/postgres/*.c)
    set_source_files_properties(${postgres_sources} PROPERTIES INCLUDE_DIRECTORIES
                                "${SEEPIENT_LIBPQ_INCLUDE_DIRS}")
else()
    list(FILTER sources EXCLUDE REGEX "^io/postgres/(connection|libpq|meter|query).c$")
endif()

# Compiled once, for the library and for the unit tests that reach inside it.
add_library(seepient-objects OBJECT ${sources})
target_include_directories(seepient-objects PUBLIC . ../include)
target_link_libraries(seepient-objects PUBLIC ${seepient_dependencies})
set_target_properties(seepient-objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                  C_VISIBILITY_PRESET hidden)
if(seepient_reads_html)
    set_source_files_properties(tools/web/html.c PROPERTIES COMPILE_DEFINITIONS SP_HAVE_LIBXML2
                                INCLUDE_DIRECTORIES "${SEEPIENT_XML_INCLUDE_DIRS}")
endif()

add_library(seepient-internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(seepient-internal PUBLIC seepient-objects)

if(SEEPIENT_STATIC)
    add_library(seepient STATIC $<TARGET_OBJECTS:seepient-objects>)
else()
    add_library(seepient SHARED $<TARGET_OBJECTS:seepient-objects>)
    set(exports ${PROJECT_SOURCE_DIR}/cmake/seepient.map)
    target_link_options(seepient PRIVATE
        LINKER:--version-script=${exports},--no-undefined,-Bsymbolic-functions,--gc-sections
        LINKER:-z,relro,-z,now)
    set_target_properties(seepient PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                              LINK_DEPENDS ${exports})
endif()
add_library(seepient::seepient ALIAS seepient)
target_link_libraries(seepient PRIVATE ${seepient_dependencies})
target_include_directories(seepient PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(NOT SEEPIENT_CORE)
    add_subdirectory(script)
endif()
if(NOT SEEPIENT_INSTALL AND NOT SEEPIENT_EXTRAS)
    return()
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(seepient-cli ${cli_sources})
target_include_directories(seepient-cli PRIVATE .)
target_link_libraries(seepient-cli PRIVATE seepient)
# As with libpq, only libedit's header is needed. `seepient chat` loads the library.
find_path(LIBEDIT_INCLUDE_DIR histedit.h)
if(LIBEDIT_INCLUDE_DIR)
    set_source_files_properties(cli/editor.c PROPERTIES COMPILE_DEFINITIONS CLI_HAVE_LIBEDIT
                                                        INCLUDE_DIRECTORIES ${LIBEDIT_INCLUDE_DIR})
    target_link_libraries(seepient-cli PRIVATE ${CMAKE_DL_LIBS})
endif()
set_target_properties(seepient-cli PROPERTIES OUTPUT_NAME seepient
                                              INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
