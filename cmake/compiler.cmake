# How everything in the project is compiled, and where it is put.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

# Otherwise these are the parent's to choose.
if(PROJECT_IS_TOP_LEVEL OR SEEPIENT_EXTRAS)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

# Files have static names in common, so a parent's unity build cannot join them.
set(CMAKE_UNITY_BUILD OFF)

add_compile_definitions(_GNU_SOURCE=)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wformat-security -Wno-missing-field-initializers -fstack-protector-strong)

if(SEEPIENT_WERROR)
    add_compile_options(-Werror)
endif()

if(SEEPIENT_SANITIZE)
    add_compile_options(-fsanitize=${SEEPIENT_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -g)
    add_link_options(-fsanitize=${SEEPIENT_SANITIZE})
endif()
