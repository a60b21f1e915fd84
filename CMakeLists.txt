cmake_minimum_required(VERSION 3.22)
project(graphmill LANGUAGES C CXX)

option(GRAPHMILL_PYTHON "Build the Python extension" ON)
option(GRAPHMILL_TESTS "Build the C++ tests" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER engine_sources EXCLUDE REGEX "/src/(python|capi)/[^/]*$")
add_library(graphmill SHARED ${engine_sources})
target_include_directories(graphmill PUBLIC src)
target_link_libraries(graphmill PRIVATE hwy::hwy Eigen3::Eigen Threads::Threads ZLIB::ZLIB
                                        JPEG::JPEG PNG::PNG GIF::GIF leveldb::leveldb PkgConfig::RE2 PkgConfig::ISAL)
target_link_libraries(graphmill PRIVATE absl::flat_hash_map absl::strings ICU::uc ${farmhash_LIBRARY} ${highwayhash_LIBRARY})
target_link_libraries(graphmill PRIVATE Snappy::snappy)
precompile_standard_headers(graphmill)
# Calls inside the library need not go through the PLT, since nothing interposes its symbols.
target_compile_options(graphmill PRIVATE -fno-semantic-interposition)
# Honours `#pragma omp simd`, and needs no OpenMP run time.
target_compile_options(graphmill PRIVATE -fopenmp-simd)
# Each Highway target compiles every vector kernel again, so only AVX-512, AVX2 (or NEON) and the baseline are kept.
# The bits below HWY_AVX3 are its later variants.
target_compile_definitions(
  graphmill PRIVATE "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSE4|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

if(GRAPHMILL_PYTHON)
  include(cmake/python.cmake)
endif()
include(cmake/protos.cmake)
include(cmake/cuda.cmake)

if(GRAPHMILL_TESTS)
  require_package(GTest libgtest-dev)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/cpp/*.cc)
  add_executable(graphmill_tests ${test_sources})
  target_include_directories(graphmill_tests PRIVATE tests/cpp)
  target_link_libraries(graphmill_tests PRIVATE graphmill GTest::gtest_main)
  precompile_standard_headers(graphmill_tests <gtest/gtest.h>)
  # Test code is mostly macros: optimising it would double its build time.
  target_compile_options(graphmill_tests PRIVATE -O0)
endif()

include(cmake/simulated_gpu.cmake)
include(cmake/benchmarks.cmake)
include(cmake/install.cmake)
include(cmake/capi.cmake)
include(cmake/fuzzers.cmake)
include(cmake/sanitizers.cmake)
