function(stop_for_missing what debian_package)
  message(FATAL_ERROR "graphmill needs ${what}. On Debian or Ubuntu: sudo apt-get install ${debian_package}")
endfunction()

macro(require_package name debian_package)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    stop_for_missing(${name} ${debian_package})
  endif()
endmacro()

require_package(OpenMP g++ COMPONENTS CXX)
require_package(hwy libhwy-dev)
require_package(Eigen3 libeigen3-dev)

# oneDNN's own CMake package also demands OpenCL's headers, which the CPU engine does not need.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h)
find_library(DNNL_LIBRARY dnnl)
if(NOT DNNL_INCLUDE_DIR OR NOT DNNL_LIBRARY)
  stop_for_missing(oneDNN libdnnl-dev)
endif()
add_library(graphmill::dnnl UNKNOWN IMPORTED)
set_target_properties(graphmill::dnnl PROPERTIES IMPORTED_LOCATION "${DNNL_LIBRARY}"
                                                 INTERFACE_INCLUDE_DIRECTORIES "${DNNL_INCLUDE_DIR}")
