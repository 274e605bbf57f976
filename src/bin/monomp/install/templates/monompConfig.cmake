# find_package(monomp) defines:
#   monomp::monomp       link to it to compile with OpenMP and run on monomp
#   monomp_LIBRARY       the library
#   monomp_INCLUDE_DIR   holds omp.h, omp-tools.h, monomp.h and omp_lib.f90
#   monomp_PEER_DIR      holds the library under the names libgomp, libomp and libiomp5
#   monomp_PEER_FLAG     a link flag with which dependencies that ask for libgomp or libomp get monomp too

# The real path, because /lib is often a link to /usr/lib.
get_filename_component(_monomp_libdir "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
get_filename_component(monomp_INCLUDE_DIR "${_monomp_libdir}/@LIBDIR_TO_PREFIX@/include/monomp" ABSOLUTE)
set(monomp_LIBRARY "${_monomp_libdir}/@LINK_NAME@")
set(monomp_PEER_DIR "${_monomp_libdir}/monomp")
# CMake passes a flag to the shell as it is.
set(monomp_PEER_FLAG "-Wl,\"-L${monomp_PEER_DIR},-rpath,${monomp_PEER_DIR}\",@PEER_OPTIONS@")
unset(_monomp_libdir)

if(NOT TARGET monomp::monomp)
  add_library(monomp::monomp SHARED IMPORTED)
  set_target_properties(monomp::monomp PROPERTIES
    IMPORTED_LOCATION "${monomp_LIBRARY}"
    IMPORTED_NO_SONAME TRUE
    INTERFACE_INCLUDE_DIRECTORIES "${monomp_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${monomp_PEER_FLAG}"
    INTERFACE_COMPILE_OPTIONS -fopenmp)
endif()
