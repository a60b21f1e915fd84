require_package(Python python3-dev 3.9 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import numpy; print(numpy.get_include())"
                OUTPUT_VARIABLE numpy_include_dir OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS src/python/*.cc)
nanobind_add_module(_core NOMINSIZE ${binding_sources})
target_link_libraries(_core PRIVATE graphmill)
# Built against the headers of NumPy 2, the one binary also runs with NumPy 1.
target_include_directories(_core SYSTEM PRIVATE "${numpy_include_dir}")

include(cmake/op_headers.cmake)

if(SKBUILD)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS _core graphmill LIBRARY DESTINATION graphmill)
else()
  # A checkout imports the package where it lies.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/python/graphmill")
endif()
