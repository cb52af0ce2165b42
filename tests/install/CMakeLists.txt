# Each way of getting the library, tried from outside the checkout.

# packages.c runs it against an engine-only library, in place of this one.
add_executable(install-core core.c)
target_link_libraries(install-core PRIVATE test-support seepient::seepient)
target_link_options(install-core PRIVATE LINKER:--enable-new-dtags)

add_executable(install-packages packages.c)
target_link_libraries(install-packages PRIVATE test-support)
add_dependencies(install-packages install-core guest-host guest-plugin seepient-cli)
add_test(NAME packages COMMAND install-packages)
set_tests_properties(packages PROPERTIES TIMEOUT 900 PROCESSORS 2)

add_executable(install-abi abi.c)
target_link_libraries(install-abi PRIVATE test-support)
add_dependencies(install-abi seepient)
add_test(NAME abi COMMAND install-abi)
set_tests_properties(abi PROPERTIES TIMEOUT 180)
