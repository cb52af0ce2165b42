# An interpreter cannot load a sanitized library, and the pages are the same in every build.
if(SEEPIENT_SANITIZE OR SEEPIENT_STATIC)
    return()
endif()

add_test(NAME docs-links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links.py)
add_test(NAME docs-reference COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reference.py)
add_test(NAME docs-snippets COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/snippets.py ${PROJECT_BINARY_DIR})
set_tests_properties(docs-links docs-reference docs-snippets
                     PROPERTIES TIMEOUT 180 ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
