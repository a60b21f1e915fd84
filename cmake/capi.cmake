# libtensorflow.so.1: the TensorFlow C API of include/tensorflow/c, over libgraphmill.
if(SKBUILD)
  return()
endif()

set(capi_proto "${PROJECT_SOURCE_DIR}/src/capi/messages.proto")
set(capi_classes "${generated}/capi/messages.pb")
add_custom_command(OUTPUT "${capi_classes}.cc" "${capi_classes}.h"
                   COMMAND ${protoc} "--proto_path=${PROJECT_SOURCE_DIR}/src" "--cpp_out=${generated}" "${capi_proto}"
                   DEPENDS "${capi_proto}" VERBATIM)
add_custom_target(capi_messages DEPENDS "${capi_classes}.cc")
add_dependencies(graphmill_messages capi_messages)

file(GLOB capi_sources CONFIGURE_DEPENDS src/capi/*.cc)
add_library(tensorflow SHARED ${capi_sources} "${capi_classes}.cc")
set_source_files_properties("${capi_classes}.cc" PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(tensorflow PUBLIC include)
target_link_libraries(tensorflow PRIVATE graphmill absl::strings)
set(capi_exports "${PROJECT_SOURCE_DIR}/src/capi/exports.map")
target_link_options(tensorflow PRIVATE "LINKER:--version-script=${capi_exports}" LINKER:--no-undefined)
# These files only pass things on, and most of their time would go on parsing the same protobuf headers.
target_compile_options(tensorflow PRIVATE -O1)
set_target_properties(tensorflow PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(tensorflow PROPERTIES SOVERSION 1 INSTALL_RPATH "$ORIGIN" LINK_DEPENDS "${capi_exports}")

include(GNUInstallDirs)
install(TARGETS tensorflow LIBRARY COMPONENT c)
install(TARGETS graphmill LIBRARY COMPONENT c)
install(DIRECTORY include/tensorflow/c DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/tensorflow" COMPONENT c)
# Bindings look for the library with pkg-config.
file(RELATIVE_PATH capi_include_dir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/tensorflow.pc.in tensorflow.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/tensorflow.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT c)
