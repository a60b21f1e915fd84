# The libFuzzer targets of `make fuzz-parsers`, which builds them with GRAPHMILL_SANITIZE=address. Any Clang build lists
# them, so that clang-tidy finds their flags.
if(NOT GRAPHMILL_TESTS OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

set(fuzzers_dir "${PROJECT_SOURCE_DIR}/tests/fuzz/parsers")
add_library(fuzzer_support OBJECT EXCLUDE_FROM_ALL "${fuzzers_dir}/support.cc" "${fuzzers_dir}/mutator.cc")
target_link_libraries(fuzzer_support PUBLIC graphmill Snappy::snappy)
# Only the library is compiled with coverage: what a mutator reaches is no progress.
target_link_options(fuzzer_support INTERFACE -fsanitize=fuzzer)
# Clang would put the C++ library ahead of ASan's run time, which must load first.
target_link_options(fuzzer_support INTERFACE -nostdlib++)
target_link_libraries(fuzzer_support INTERFACE stdc++)

foreach(name checkpoints csv examples graphs records wav)
  file(GLOB fuzzer_sources CONFIGURE_DEPENDS "${fuzzers_dir}/${name}_*.cc")
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${fuzzer_sources})
  target_link_libraries(${name}_fuzzer PRIVATE fuzzer_support)
endforeach()
