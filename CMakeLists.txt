# For add_subdirectory and FetchContent. It has make and cargo build the libraries, and defines what
# find_package(dvs) does: dvs::static, dvs::shared and dvs_FORTRAN_MODULE.
cmake_minimum_required(VERSION 3.18)
project(dvs NONE)

find_program(DVS_MAKE NAMES gmake make REQUIRED)
set(DVS_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds dvs")
set(dvs_FORTRAN_MODULE "${CMAKE_CURRENT_SOURCE_DIR}/include/dvs.f90" CACHE INTERNAL "")

set(static_file "${CMAKE_CURRENT_BINARY_DIR}/lib/libdvs.a")
set(shared_file "${CMAKE_CURRENT_BINARY_DIR}/lib/libdvs${CMAKE_SHARED_LIBRARY_SUFFIX}")
foreach(kind static shared)
  add_custom_target(dvs_build_${kind}
    COMMAND "${DVS_MAKE}" -s ${kind} "BUILD=${CMAKE_CURRENT_BINARY_DIR}"
            "CARGO_TARGET_DIR=${DVS_CARGO_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${${kind}_file}"
    VERBATIM)
  string(TOUPPER ${kind} type)
  add_library(dvs::${kind} ${type} IMPORTED GLOBAL)
  add_dependencies(dvs::${kind} dvs_build_${kind})
  set_target_properties(dvs::${kind} PROPERTIES
    IMPORTED_LOCATION "${${kind}_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
endforeach()
