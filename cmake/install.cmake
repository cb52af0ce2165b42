# What `cmake --install` puts where, with the files that CMake and pkg-config find it by.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/seepient)

set(requires "")
if(SEEPIENT_STATIC)
    string(REPLACE ">=" " >= " requires "${seepient_modules}")
    string(REPLACE ";" ", " requires "${requires}")
endif()

configure_file(cmake/seepient-config.cmake.in seepient-config.cmake @ONLY)
write_basic_package_version_file(seepient-config-version.cmake COMPATIBILITY SameMajorVersion)

# Relative to the file itself, so that it is right for any prefix chosen at install time.
set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH include_from_pkgconfig ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/seepient.pc.in seepient.pc @ONLY)

install(TARGETS seepient EXPORT seepient-targets)
install(TARGETS seepient-cli)
install(DIRECTORY include/seepient TYPE INCLUDE)
install(EXPORT seepient-targets NAMESPACE seepient:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/seepient-config.cmake
              ${PROJECT_BINARY_DIR}/seepient-config-version.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/seepient.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)
