# A user's project. run.sh builds it outside the checkout, against the installed library.
cmake_minimum_required(VERSION 3.22)
project(consumer C)
find_package(seepient 0.1 REQUIRED)
add_executable(ask ask.c)
target_link_libraries(ask PRIVATE seepient::seepient)
