# Compiles proto/ into C++ classes, and into the one descriptor set from which Python makes its own.
file(GLOB_RECURSE proto_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/*.proto")
set(protoc protobuf::protoc "--proto_path=${PROJECT_SOURCE_DIR}/proto")

# Generated classes are slow to compile, so only a file that sets `optimize_for` gets them.
set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto_files})
foreach(proto_file ${proto_files})
  file(STRINGS "${proto_file}" is_for_engine REGEX "^option optimize_for")
  if(is_for_engine)
    cmake_path(GET proto_file STEM stem)
    set(classes "${generated}/graphmill/${stem}.pb")
    add_custom_command(OUTPUT "${classes}.cc" "${classes}.h" COMMAND ${protoc} "--cpp_out=${generated}" "${proto_file}"
                       DEPENDS "${proto_file}" VERBATIM)
    list(APPEND message_sources "${classes}.cc")
  endif()
endforeach()
add_custom_target(graphmill_messages DEPENDS ${message_sources})
add_dependencies(graphmill graphmill_messages)
target_sources(graphmill PRIVATE ${message_sources})
set_source_files_properties(${message_sources} PROPERTIES COMPILE_OPTIONS "-O1;-w")
target_include_directories(graphmill SYSTEM PUBLIC "${generated}")
target_link_libraries(graphmill PUBLIC protobuf::libprotobuf)

if(NOT GRAPHMILL_PYTHON)
  return()
endif()

if(SKBUILD)
  set(descriptor_set "${PROJECT_BINARY_DIR}/descriptors.binpb")
  install(FILES "${descriptor_set}" DESTINATION graphmill/v1/_protos)
else()
  set(descriptor_set "${PROJECT_SOURCE_DIR}/python/graphmill/v1/_protos/descriptors.binpb")
endif()

# --include_imports also puts each file after those that it imports, which is the order that a pool needs.
add_custom_command(
  OUTPUT "${descriptor_set}"
  COMMAND ${protoc} --include_imports "--descriptor_set_out=${descriptor_set}" ${proto_files}
  DEPENDS ${proto_files}
  VERBATIM)
add_custom_target(graphmill_descriptors DEPENDS "${descriptor_set}")
add_dependencies(_core graphmill_descriptors)
