# Compiles proto/ into the one descriptor set from which Python makes its message classes.
find_program(PROTOC_PROGRAM protoc)
if(NOT PROTOC_PROGRAM)
  stop_for_missing(protoc protobuf-compiler)
endif()

file(GLOB_RECURSE proto_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/*.proto")
if(SKBUILD)
  set(descriptor_set "${PROJECT_BINARY_DIR}/descriptors.binpb")
  install(FILES "${descriptor_set}" DESTINATION graphmill/v1/_protos)
else()
  set(descriptor_set "${PROJECT_SOURCE_DIR}/python/graphmill/v1/_protos/descriptors.binpb")
endif()

# --include_imports also puts each file after those that it imports, which is the order that a pool needs.
add_custom_command(
  OUTPUT "${descriptor_set}"
  COMMAND "${PROTOC_PROGRAM}" "--proto_path=${PROJECT_SOURCE_DIR}/proto" --include_imports
          "--descriptor_set_out=${descriptor_set}" ${proto_files}
  DEPENDS ${proto_files}
  VERBATIM)
add_custom_target(graphmill_descriptors DEPENDS "${descriptor_set}")
add_dependencies(_core graphmill_descriptors)
