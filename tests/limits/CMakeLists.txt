add_test(NAME limits-table COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/table.py)

# A sanitizer maps terabytes, so it cannot run with its address space capped.
if(NOT SEEPIENT_SANITIZE)
    add_test(NAME limits-capped COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/capped.py
                                        $<TARGET_FILE:seepient-cli>)
    set_tests_properties(limits-capped PROPERTIES TIMEOUT 300)
endif()
