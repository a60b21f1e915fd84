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
