# Each file in targets/ is one program. In the build that run.sh makes for libFuzzer it fuzzes, and
# in any other it is a test that replays its seeds.

add_library(fuzz-support STATIC call.c conversation.c fuzz.c)
target_include_directories(fuzz-support PUBLIC .)
target_link_libraries(fuzz-support PUBLIC seepient-internal)

# No input may have an effect, so whatever starts one aborts. Two harmless steps are skipped: the
# check of a script's syntax, which takes a process, and looking up the user, which may ask a daemon.
foreach(name posix_spawn curl_multi_add_handle getaddrinfo sqlite3_open_v2 sp_pg_connect mkdir
             mkdirat)
    list(APPEND wrapping LINKER:--wrap=${name},--defsym=__wrap_${name}=fuzz_refuse)
endforeach()
foreach(name sp_script_check getpwuid_r)
    list(APPEND wrapping LINKER:--wrap=${name},--defsym=__wrap_${name}=fuzz_skip)
endforeach()
target_link_options(fuzz-support INTERFACE ${wrapping})

if(SEEPIENT_SANITIZE MATCHES "fuzzer")
    add_library(fuzz-driver OBJECT mutator.c)
    target_compile_options(fuzz-driver PRIVATE -fno-sanitize=all)
    target_link_options(fuzz-driver INTERFACE -fsanitize=fuzzer)
else()
    add_library(fuzz-driver OBJECT replay.c)
endif()
target_link_libraries(fuzz-driver PUBLIC fuzz-support)

add_custom_target(fuzz)
file(GLOB files CONFIGURE_DEPENDS targets/*.c)
foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
    add_executable(fuzz-${name} ${file})
    target_link_libraries(fuzz-${name} PRIVATE fuzz-driver)
    add_dependencies(fuzz fuzz-${name})
    add_test(NAME fuzz-${name} COMMAND fuzz-${name} ${seeds})
    set_tests_properties(fuzz-${name} PROPERTIES TIMEOUT 180)
endforeach()
