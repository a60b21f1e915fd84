# These compare our kernels with oneDNN's, and exist only where that is installed (libdnnl-dev).
# oneDNN's own CMake package also demands OpenCL's headers, which its CPU engine does not need.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h)
find_library(DNNL_LIBRARY dnnl)
if(DNNL_INCLUDE_DIR AND DNNL_LIBRARY)
  foreach(name gemm convolution)
    add_executable(${name}_benchmark EXCLUDE_FROM_ALL benchmarks/${name}.cc)
    target_include_directories(${name}_benchmark SYSTEM PRIVATE "${DNNL_INCLUDE_DIR}")
    target_link_libraries(${name}_benchmark PRIVATE graphmill "${DNNL_LIBRARY}")
  endforeach()
endif()

# It measures the processor at hand, so unlike the library it is compiled for that one.
add_executable(limits_benchmark EXCLUDE_FROM_ALL benchmarks/limits.cc)
target_compile_options(limits_benchmark PRIVATE -march=native)
target_link_libraries(limits_benchmark PRIVATE graphmill hwy::hwy)
