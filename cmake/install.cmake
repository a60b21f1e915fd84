# The C++ API of include/graphmill, and the package that `find_package(graphmill)` finds.

# Only the files that implement the public headers see them.
file(GLOB public_header_users CONFIGURE_DEPENDS src/api/*.cc src/custom_ops/*.cc tests/cpp/api/*.cc)
set_source_files_properties(${public_header_users} PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")

if(SKBUILD)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(STRINGS python/graphmill/__init__.py version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" graphmill_version "${version_line}")
set(graphmill_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/graphmill")

# The target itself is not exported, since its interface has src/ and protobuf for the binding and the tests.
configure_package_config_file(cmake/graphmillConfig.cmake.in graphmillConfig.cmake
                              INSTALL_DESTINATION "${graphmill_package_dir}"
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(graphmillConfigVersion.cmake VERSION "${graphmill_version}"
                                 COMPATIBILITY AnyNewerVersion)

install(TARGETS graphmill LIBRARY COMPONENT cpp)
install(DIRECTORY include/graphmill TYPE INCLUDE COMPONENT cpp)
install(FILES "${PROJECT_BINARY_DIR}/graphmillConfig.cmake" "${PROJECT_BINARY_DIR}/graphmillConfigVersion.cmake"
        DESTINATION "${graphmill_package_dir}" COMPONENT cpp)
