# The builds behind `make sanitize`. They need Clang, and each has a build folder of its own.
set(GRAPHMILL_SANITIZE "" CACHE STRING "address (which includes undefined behaviour), thread, or empty for neither")
if(NOT GRAPHMILL_SANITIZE)
  return()
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "GRAPHMILL_SANITIZE needs Clang, but the compiler is ${CMAKE_CXX_COMPILER}.")
elseif(GRAPHMILL_SANITIZE STREQUAL "address")
  # ASan finds what object-size would.
  set(sanitizer_flags "-fsanitize=address,undefined -fno-sanitize=object-size -fno-sanitize-recover=all")
elseif(GRAPHMILL_SANITIZE STREQUAL "thread")
  set(sanitizer_flags "-fsanitize=thread")
else()
  message(FATAL_ERROR "GRAPHMILL_SANITIZE must be address or thread, not '${GRAPHMILL_SANITIZE}'.")
endif()

# NDEBUG stays, since the system's protobuf and Abseil were built with it. The two warnings are of loops that cannot
# vectorise with checks in them, and of libstdc++'s own std::stable_sort.
set(CMAKE_BUILD_TYPE Sanitize)
string(JOIN " " CMAKE_CXX_FLAGS_SANITIZE ${sanitizer_flags} -O1 -gline-tables-only -fno-omit-frame-pointer -DNDEBUG
       -D_GLIBCXX_ASSERTIONS -Wno-pass-failed -Wno-deprecated-declarations "-fdebug-prefix-map=${PROJECT_BINARY_DIR}=.")

# Checkouts share what ccache holds only if the precompiled header neither names nor needs the one that made it.
set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
set(CMAKE_CXX_COMPILE_OPTIONS_CREATE_PCH -Xclang -emit-pch -Xclang -fno-pch-timestamp -Xclang -fmodules-embed-all-files
    -Xclang -include -Xclang "CMakeFiles/$<TARGET_PROPERTY:NAME>.dir/cmake_pch.hxx" -x c++-header)

# Python is not built with a sanitizer, so it must preload the run time, which is therefore a shared library.
string(SUBSTRING "${GRAPHMILL_SANITIZE}" 0 1 initial)
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" "-print-file-name=libclang_rt.${initial}san-${CMAKE_SYSTEM_PROCESSOR}.so"
                OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${sanitizer_runtime}")
  string(REGEX MATCH "^[0-9]+" clang_version "${CMAKE_CXX_COMPILER_VERSION}")
  stop_for_missing("the sanitizers' run time" libclang-rt-${clang_version}-dev)
endif()
cmake_path(GET sanitizer_runtime PARENT_PATH sanitizer_runtime_dir)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_SANITIZE "-shared-libsan -Wl,-rpath,${sanitizer_runtime_dir}")
endforeach()
file(CREATE_LINK "${sanitizer_runtime}" "${PROJECT_BINARY_DIR}/sanitizer.so" SYMBOLIC)

foreach(target graphmill _core)
  if(TARGET ${target})
    target_sources(${target} PRIVATE tests/sanitize/throwing_new.cc)
    target_link_options(${target} PRIVATE LINKER:--wrap=_Znwm)
  endif()
endforeach()

if(GRAPHMILL_SANITIZE STREQUAL "address")
  # libFuzzer steers by the coverage of the code that parses. These are the hooks of -fsanitize=fuzzer-no-link, named
  # so that the precompiled header still fits. Without libFuzzer, ASan's run time supplies empty ones.
  set(parsing_sources ${engine_sources})
  list(FILTER parsing_sources INCLUDE REGEX "/src/(base|formats|graph|ops/(audio|io|parsing))/")
  set_property(SOURCE ${parsing_sources} APPEND PROPERTY COMPILE_OPTIONS
               -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,indirect-calls)
endif()

if(GRAPHMILL_PYTHON)
  # The checkout's package keeps its ordinary extension.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/graphmill")
endif()
