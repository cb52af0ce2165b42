# A project of its own, so that building the library needs no C++ compiler and no SDL.
cmake_minimum_required(VERSION 3.22)
project(village CXX)

find_package(seepient REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SDL REQUIRED IMPORTED_TARGET sdl2 SDL2_ttf)
find_file(FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/dejavu TTF dejavu-sans-fonts DOC "A TrueType font")

add_executable(village canvas.cpp main.cpp minds.cpp save.cpp scenery.cpp view.cpp world.cpp)
target_compile_features(village PRIVATE cxx_std_17)
target_compile_options(village PRIVATE -fno-exceptions -fno-rtti)
target_compile_definitions(village PRIVATE FONT="${FONT}")
target_link_libraries(village PRIVATE seepient::seepient PkgConfig::SDL)
