# Each file in unit/ and api/ is one test program. Those in api/ see only the public ABI.

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
    message(WARNING "cmocka was not found, so the tests are left out. tests/run.sh installs it.")
    return()
endif()
pkg_check_modules(SSL REQUIRED IMPORTED_TARGET libssl)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support})
target_include_directories(test-support PUBLIC . ../include)
target_link_libraries(test-support PUBLIC PkgConfig::CMOCKA PkgConfig::CJSON PkgConfig::SSL
                                          PkgConfig::CRYPTO PkgConfig::SQLITE Threads::Threads)
target_compile_definitions(test-support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               BINARY_DIR="${PROJECT_BINARY_DIR}")

function(add_test_programs directory library)
    file(GLOB files CONFIGURE_DEPENDS ${directory}/*.c)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        add_executable(${directory}-${name} ${file})
        target_link_libraries(${directory}-${name} PRIVATE test-support ${library})
        if(directory STREQUAL "api")
            add_dependencies(${directory}-${name} seepient-cli)
        endif()
        add_test(NAME ${directory}-${name} COMMAND ${directory}-${name})
        set_tests_properties(${directory}-${name} PROPERTIES TIMEOUT 180 SKIP_RETURN_CODE 77)
    endforeach()
endfunction()

add_test_programs(unit seepient-internal)
add_test_programs(api seepient::seepient)

# A program that links a sanitized library must be sanitized too.
if(SEEPIENT_SANITIZE)
    set(sanitize_flags -fsanitize=${SEEPIENT_SANITIZE})
endif()
target_compile_definitions(api-examples PRIVATE SANITIZE_FLAGS="${sanitize_flags}")
add_dependencies(api-examples example-connector example-frame_loop example-host example-mixed
                              example-prepared example-quickstart)
add_dependencies(api-recipes recipes)
add_dependencies(api-tenancy example-tenant)

if(seepient_reads_html)
    target_compile_definitions(api-read_website PRIVATE SP_HAVE_LIBXML2)
endif()

# Debian's own Python is the one that has Debian's Selenium.
add_test(NAME web-chat COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/web/chat.py)
set_tests_properties(web-chat PROPERTIES TIMEOUT 180 SKIP_RETURN_CODE 77
                                         ENVIRONMENT SERVER=${PROJECT_BINARY_DIR}/bin/example-web)

add_executable(conformance-client conformance/client.c)
target_link_libraries(conformance-client PRIVATE seepient::seepient PkgConfig::CURL)
add_dependencies(api-mcp_conformance conformance-client)
target_link_libraries(api-mcp_oauth_memory PRIVATE PkgConfig::CURL)

add_subdirectory(bindings)
add_subdirectory(docs)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(limits)
