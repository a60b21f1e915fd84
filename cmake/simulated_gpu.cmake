# Stands in for NVIDIA's driver, cuBLAS and cuDNN when LD_LIBRARY_PATH names build/simulated_gpu. It reads
# SIMULATED_GPU_MEMORY (bytes for each device, 2 GiB), SIMULATED_GPU_COUNT (1) and SIMULATED_GPU_CAPABILITY (79).
# NVRTC has no target 79, so a caller falls back on PTX, which is all that the simulator can run.
set(CUDA_HEADERS_DIR /usr/local/cuda/include CACHE PATH "Where the tests find the headers of CUDA and cuDNN")
if(NOT GRAPHMILL_TESTS OR NOT EXISTS "${CUDA_HEADERS_DIR}/cudnn.h")
  return()
endif()

set(simulator_root "${PROJECT_SOURCE_DIR}/tests/simulated_gpu")
file(GLOB simulator_sources CONFIGURE_DEPENDS "${simulator_root}/driver/*.cc" "${simulator_root}/ptx/*.cc"
     "${simulator_root}/libraries/*.cc")
add_library(simulated_gpu SHARED ${simulator_sources})
target_include_directories(simulated_gpu PUBLIC "${simulator_root}")
target_include_directories(simulated_gpu SYSTEM PUBLIC "${CUDA_HEADERS_DIR}")
target_link_libraries(simulated_gpu PRIVATE absl::strings Threads::Threads)
target_compile_options(simulated_gpu PRIVATE -O2 -fopenmp-simd -fno-semantic-interposition -fvisibility-inlines-hidden)
set_target_properties(simulated_gpu PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                               LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/simulated_gpu")
# The loader sees one file behind the three names, so they share the device.
foreach(name libcublas.so.13 libcudnn.so.9)
  add_custom_command(TARGET simulated_gpu POST_BUILD COMMAND "${CMAKE_COMMAND}" -E create_symlink libcuda.so.1
                                                             "$<TARGET_FILE_DIR:simulated_gpu>/${name}")
endforeach()

find_library(NVRTC_LIBRARY nvrtc HINTS "${CUDA_HEADERS_DIR}/../lib64")
if(NVRTC_LIBRARY)
  file(GLOB simulator_tests CONFIGURE_DEPENDS "${simulator_root}/tests/*.cc")
  add_executable(simulated_gpu_tests ${simulator_tests})
  target_link_libraries(simulated_gpu_tests PRIVATE graphmill simulated_gpu "${NVRTC_LIBRARY}" GTest::gtest_main)
  target_compile_options(simulated_gpu_tests PRIVATE -O0)
endif()
