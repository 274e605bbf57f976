# Switches a project that calls find_package(OpenMP) to monomp, with no change to the project:
#   cmake -DCMAKE_PROJECT_INCLUDE=/path/to/this/file ...

include("${CMAKE_CURRENT_LIST_DIR}/monompConfig.cmake")

# FindOpenMP takes these as given, and looks no further. They are not cached, so dropping the option undoes them.
set(OpenMP_monomp_LIBRARY "${monomp_LIBRARY}")
set(OpenMP_monomp_peers_LIBRARY "${monomp_PEER_FLAG}")
foreach(_monomp_language IN ITEMS C CXX Fortran)
  set(OpenMP_${_monomp_language}_FLAGS -fopenmp)
  if(CMAKE_${_monomp_language}_COMPILER_ID MATCHES "^Intel")
    set(OpenMP_${_monomp_language}_FLAGS -qopenmp)
  endif()
  set(OpenMP_${_monomp_language}_LIB_NAMES monomp monomp_peers)
  set(OpenMP_${_monomp_language}_INCLUDE_DIR "${monomp_INCLUDE_DIR}")
endforeach()

# Many projects use only OpenMP_<lang>_FLAGS, and leave it to the compiler to link a library by a peer's name.
add_link_options("-L${monomp_PEER_DIR}" "LINKER:-rpath,${monomp_PEER_DIR}")
