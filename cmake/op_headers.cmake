# What tf.sysconfig points at: _native/include and _native/lib in the Python package.

# Kernels that were written for TensorFlow see their tensors as Eigen's, and find Eigen in the same folder.
get_target_property(eigen_dir Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set(op_header_dirs "${PROJECT_SOURCE_DIR}/include/graphmill" "${PROJECT_SOURCE_DIR}/include/tensorflow"
                   "${PROJECT_SOURCE_DIR}/include/third_party" "${eigen_dir}/Eigen" "${eigen_dir}/unsupported")

if(SKBUILD)
  set(native_dir "${PROJECT_BINARY_DIR}/_native")
  install(DIRECTORY ${op_header_dirs} DESTINATION graphmill/_native/include REGEX "/tensorflow/c$" EXCLUDE)
  install(DIRECTORY "${native_dir}/lib" DESTINATION graphmill/_native)
else()
  set(native_dir "${PROJECT_SOURCE_DIR}/python/graphmill/_native")
  file(MAKE_DIRECTORY "${native_dir}/include")
  foreach(header_dir ${op_header_dirs})
    cmake_path(GET header_dir FILENAME name)
    file(CREATE_LINK "${header_dir}" "${native_dir}/include/${name}" SYMBOLIC)
  endforeach()
endif()

# Build scripts name this library, so the linker must find one. An empty linker script adds nothing to their result.
foreach(suffix so so.1)
  file(WRITE "${native_dir}/lib/libtensorflow_framework.${suffix}" "/* A library of ops links to nothing. */\n")
endforeach()
