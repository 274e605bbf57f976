# An ordinary OpenMP project, which knows nothing of monomp. One option switches it:
#
#   monomp install --prefix ~/.local
#   cmake -S examples/cmake -B /tmp/pi -DCMAKE_PROJECT_INCLUDE=$HOME/.local/lib/cmake/monomp/UseMonomp.cmake
#   cmake --build /tmp/pi && /tmp/pi/pi
cmake_minimum_required(VERSION 3.15)
project(pi LANGUAGES C)

find_package(OpenMP REQUIRED)

add_executable(pi pi.c)
target_link_libraries(pi PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
