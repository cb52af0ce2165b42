# Hosts that load the library as a part of a plug-in, and the tests that drive them.

add_library(guest-plugin MODULE plugin.c)
target_link_libraries(guest-plugin PRIVATE seepient::seepient)

# It links none of the library's dependencies, so that those come and go with the plug-in.
add_executable(guest-host host.c)

add_executable(guest-crowded-host host.c neighbours.c)
target_link_libraries(guest-crowded-host PRIVATE PkgConfig::CJSON PkgConfig::CRYPTO PkgConfig::CURL
                                                 PkgConfig::SQLITE PkgConfig::UV)
set_target_properties(guest-host guest-crowded-host PROPERTIES ENABLE_EXPORTS ON)

add_executable(guest-tests tests.c)
target_link_libraries(guest-tests PRIVATE test-support)
add_dependencies(guest-tests guest-plugin guest-host guest-crowded-host)
add_test(NAME guest COMMAND guest-tests)
set_tests_properties(guest PROPERTIES TIMEOUT 600)
