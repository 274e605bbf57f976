# find_package(monomp) defines:
#   monomp::monomp             link to it to compile with OpenMP; with MinGW it also gives monomp.h and its routines
#   monomp_copy_dlls(TARGET)   puts the DLLs beside a program once it is built, so that it and all its DLLs run on monomp
#   monomp_DLLS                the library, and its forwarders under the names of the other runtimes
#   monomp_INCLUDE_DIR         holds omp.h, omp-tools.h, monomp.h and omp_lib.f90
#   monomp_PEER_DIR            holds the DLLs

get_filename_component(monomp_PEER_DIR "${CMAKE_CURRENT_LIST_DIR}/../../monomp" ABSOLUTE)
get_filename_component(monomp_INCLUDE_DIR "${monomp_PEER_DIR}/../@LIBDIR_TO_PREFIX@/include/monomp" ABSOLUTE)
file(GLOB monomp_DLLS "${monomp_PEER_DIR}/*.dll")

if(NOT TARGET monomp::monomp)
  add_library(monomp::monomp INTERFACE IMPORTED)
  set_target_properties(monomp::monomp PROPERTIES monomp_DLLS "${monomp_DLLS}")
  if(MSVC)
    # The program asks for Microsoft's runtime, and finds the forwarder.
    set_target_properties(monomp::monomp PROPERTIES INTERFACE_COMPILE_OPTIONS /openmp)
  else()
    set_target_properties(monomp::monomp PROPERTIES
      INTERFACE_COMPILE_OPTIONS -fopenmp
      INTERFACE_INCLUDE_DIRECTORIES "${monomp_INCLUDE_DIR}"
      INTERFACE_LINK_LIBRARIES "${monomp_PEER_DIR}/@LIBRARY_NAME@")
  endif()
endif()

function(monomp_copy_dlls target)
  get_target_property(dlls monomp::monomp monomp_DLLS)
  add_custom_command(TARGET "${target}" POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${dlls} "$<TARGET_FILE_DIR:${target}>" VERBATIM)
endfunction()
