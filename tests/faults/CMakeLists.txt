# With no arguments each harness runs a sample. campaign.sh runs them at length.

add_library(faults-support STATIC errand.c grammar.c inquest.c mock.c speech.c trial.c)
target_link_libraries(faults-support PUBLIC test-support seepient-internal)

function(add_harness name)
    add_executable(faults-${name} ${ARGN})
    target_link_libraries(faults-${name} PRIVATE faults-support)
    add_test(NAME faults-${name} COMMAND faults-${name})
    set_tests_properties(faults-${name} PROPERTIES TIMEOUT 400 SKIP_RETURN_CODE 77)
endfunction()

add_harness(simulation simulation/host.c simulation/judge.c simulation/main.c simulation/model.c
                       simulation/stores.c)
add_harness(soak soak.c)
add_harness(memory memory.c)
add_harness(crashes crashes.c)
add_harness(disks disks.c)
set_tests_properties(faults-memory PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
