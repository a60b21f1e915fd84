"""The names of tf.test and of TensorFlow's own test_util, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_listed_lazily

# By namespace and then by module: its names.
_NAMES = {
    "test": {
        "benchmarks": "Benchmark benchmark_config",
        "case": "TestCase",
        "environment": "get_temp_dir gpu_device_name is_gpu_available main test_src_dir_path is_built_with_gpu_support "
        "is_built_with_cuda=is_built_with_gpu_support is_built_with_rocm",
        "gradients": "compute_gradient compute_gradient_error",
        "protos": "assert_equal_graph_def",
        "stubs": "StubOutForTesting mock",
    },
    "python.platform.googletest": {"environment": "GetTempDir=get_temp_dir"},
    "python.framework.test_util": {
        "case": "CapturedWrites TensorFlowTestCase=TestCase",
        "decorators": "device for_all_test_methods force_cpu use_gpu skip_if run_v1_only run_v2_only "
        "run_deprecated_v1 deprecated_graph_mode_only=run_deprecated_v1 with_c_shapes=run_deprecated_v1 "
        "run_gpu_only run_cuda_only=run_gpu_only run_in_graph_and_eager_modes run_all_in_graph_and_eager_modes "
        "disable_xla=disable_feature disable_control_flow_v2=disable_feature no_xla_auto_jit=disable_feature",
        "environment": "IsGoogleCudaEnabled=is_built_with_gpu_support",
        "protos": "assert_ops_in_graph get_node_def_from_graph",
    },
}

for _path, _modules in _NAMES.items():
    for _module, _entries in _modules.items():
        export_listed_lazily(f"graphmill.v1._testing.{_module}", _entries, _path)
