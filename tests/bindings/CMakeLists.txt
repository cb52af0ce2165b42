# An interpreter cannot load a sanitized library, so these run against the plain one.
if(SEEPIENT_SANITIZE OR SEEPIENT_STATIC)
    return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS */test.sh)
foreach(script IN LISTS scripts)
    cmake_path(GET script PARENT_PATH directory)
    cmake_path(GET directory FILENAME name)
    add_test(NAME binding-${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
    # They may install packages, which only one process can do at a time.
    set_tests_properties(binding-${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                                                    RESOURCE_LOCK packages COST 100)
endforeach()
