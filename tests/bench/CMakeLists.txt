find_package(ZLIB REQUIRED)

# The yardstick must not move with the build type, so the rig is always optimised alike.
add_library(bench-contract STATIC contract.c support.c)
target_include_directories(bench-contract PUBLIC .)
target_compile_options(bench-contract PUBLIC -O2)
target_link_libraries(bench-contract PUBLIC ZLIB::ZLIB)

add_executable(bench-model-server
    server/answer.c server/chat.c server/connection.c server/http.c server/main.c
    server/routes.c server/script.c server/stats.c)
target_link_libraries(bench-model-server PRIVATE bench-contract PkgConfig::CJSON PkgConfig::UV)

add_library(bench-floor OBJECT
    drivers/floor/body.c drivers/floor/main.c drivers/floor/transfers.c)
target_link_libraries(bench-floor PUBLIC bench-contract PkgConfig::CURL PkgConfig::UV)

add_executable(bench-floor-raw drivers/floor/reader_raw.c)
target_link_libraries(bench-floor-raw PRIVATE bench-floor)

add_executable(bench-floor-cjson drivers/floor/reader_cjson.c)
target_link_libraries(bench-floor-cjson PRIVATE bench-floor PkgConfig::CJSON)

add_executable(seepient-bench-driver drivers/seepient.c)
target_link_libraries(seepient-bench-driver PRIVATE bench-contract seepient::seepient)

add_executable(bench-meter meter.c)
target_link_libraries(bench-meter PRIVATE bench-contract)

add_executable(bench-wide-c drivers/wide/wide.c)
target_link_libraries(bench-wide-c PRIVATE bench-contract seepient::seepient)

# Python is looked for when the test runs, so that building the library does not need it.
set(selftest python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/runner/selftest.py
    $<TARGET_FILE_DIR:bench-model-server>)
add_test(NAME bench-selftest COMMAND ${selftest} HonestDrivers CheatingDrivers Publishing)
if(NOT SEEPIENT_CORE)
    add_test(NAME bench-wide COMMAND ${selftest} WideSuite)
endif()

add_custom_target(bench)
add_dependencies(bench bench-floor-cjson bench-floor-raw bench-meter bench-model-server
    bench-wide-c seepient-bench-driver seepient-cli)
