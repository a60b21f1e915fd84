"""The `tensorflow.python.*` and `tensorflow.core.*` modules that programs import, as views of public namespaces."""

from __future__ import annotations

from graphmill.v1._exports import alias_namespace, export_messages, namespace

_TOP = ""
_RAW = "python.ops.gen_array_ops"  # Like every such module, it has the function of each op.
_DATA_MODULES = (
    "batching counter enumerate_ops error_ops get_single_element grouping interleave_ops iterator_ops parsing_ops "
    "prefetching_ops random_ops readers resampling scan_ops shuffle_ops unique writers"
)

# By package: the public namespaces that hold the names of some of its modules, and those modules.
_MODULES: dict[str, dict[tuple[str, ...], str]] = {
    "python": {("data",): "data"},
    "python.client": {(_TOP,): "session"},
    "python.data": {("data.experimental",): "experimental"},
    "python.data.experimental.ops": {("data.experimental",): _DATA_MODULES},
    "python.data.ops": {("data",): "dataset_ops iterator_ops readers"},
    "contrib.data.python.ops": {("contrib.data",): f"{_DATA_MODULES} dataset_ops sliding"},
    "contrib.distributions.python.ops": {
        ("contrib.distributions",): "bernoulli categorical chi2 deterministic distribution distribution_util "
        "geometric half_normal independent inverse_gamma kullback_leibler logistic mixture mixture_same_family "
        "mvn_diag mvn_full_covariance mvn_tril normal onehot_categorical poisson "
        "relaxed_bernoulli relaxed_onehot_categorical sample_stats transformed_distribution",
    },
    "contrib.framework.python.framework": {("contrib.framework",): "checkpoint_utils tensor_util"},
    "contrib.framework.python.ops": {("contrib.framework",): "ops script_ops"},
    "contrib.learn.python.learn": {("contrib.learn",): "experiment export_strategy"},
    "contrib.learn.python.learn.estimators": {("contrib.learn",): "dnn dnn_linear_combined linear prediction_key"},
    "contrib.graph_editor": {("contrib.graph_editor",): "select transform util"},
    "contrib.layers": {("contrib.layers",): "summaries"},
    "contrib.lookup": {("contrib.lookup",): "lookup_ops"},
    "contrib.losses.python.losses": {("contrib.losses",): "loss_ops"},
    "contrib.rnn": {("contrib.rnn",): "core_rnn core_rnn_cell"},
    "contrib.rnn.python.ops": {("contrib.rnn",): "core_rnn fused_rnn_cell"},
    "python.feature_column": {("feature_column",): "feature_column_v2"},
    "python.module": {(_TOP,): "module"},
    "python.ops.linalg": {
        ("linalg",): "linalg linalg_impl linear_operator linear_operator_diag linear_operator_full_matrix "
        "linear_operator_identity linear_operator_lower_triangular",
    },
    "python.ops.ragged": {
        ("ragged", _TOP): "ragged_factory_ops ragged_functional_ops ragged_tensor ragged_tensor_value"
    },
    "python.ops.signal": {("signal",): "dct_ops fft_ops mel_ops mfcc_ops shape_ops signal spectral_ops window_ops"},
    "python.framework": {
        (_TOP,): "constant_op device dtypes importer ops random_seed sparse_tensor tensor_shape tensor_spec "
        "tensor_util versions",
        ("errors",): "errors errors_impl",
        ("graph_util",): "graph_util graph_util_impl",
        ("train",): "graph_io",
        ("test",): "test_util",
    },
    "python.lib.io": {("python_io",): "python_io tf_record"},
    "python.ops": {
        (_TOP, "linalg", _RAW): "array_ops linalg_ops special_math_ops",
        (_TOP, "math", _RAW): "confusion_matrix histogram_ops math_ops",
        (_RAW,): "resource_variable_ops",
        ("test",): "gradient_checker",
        ("bitwise",): "bitwise_ops",
        ("contrib.stateless", "random"): "stateless_random_ops",
        ("sets",): "sets sets_impl",
        ("spectral",): "spectral_ops",
        (_TOP, "debugging"): "check_ops numerics",
        (_TOP, "io"): "io_ops parsing_ops",
        (_TOP, "random"): "random_ops",
        (_TOP, "sparse"): "sparse_ops",
        (_TOP, "strings"): "string_ops",
        (_TOP, "initializers"): "init_ops",
        (_TOP,): "clip_ops constant_op control_flow_ops custom_gradient data_flow_ops functional_ops gradients "
        "gradients_impl logging_ops manip_ops map_fn partitioned_variables script_ops sort_ops standard_ops "
        "state_ops template tensor_array_ops variable_scope variables",
        ("contrib.lookup", "lookup", _TOP): "lookup_ops",
        ("image",): "image_ops image_ops_impl",
        ("metrics",): "metrics metrics_impl",
        ("nn", _RAW): "candidate_sampling_ops ctc_ops embedding_ops nn nn_impl nn_ops",
    },
    "python.ops.distributions": {
        ("distributions",): "bernoulli beta categorical dirichlet distribution exponential gamma kullback_leibler "
        "laplace multinomial normal student_t uniform",
    },
    "python.ops.losses": {("losses",): "losses losses_impl"},
    "python.platform": {
        ("app",): "app",
        ("flags",): "flags",
        ("gfile",): "gfile",
        ("logging",): "logging tf_logging",
        ("test",): "benchmark googletest test",
        ("resource_loader",): "resource_loader",
    },
    "python.saved_model": {
        ("saved_model.builder",): "builder builder_impl",
        ("saved_model.constants",): "constants",
        ("saved_model.loader",): "loader loader_impl",
        ("saved_model.main_op",): "main_op",
        ("saved_model.signature_constants",): "signature_constants",
        ("saved_model.signature_def_utils",): "signature_def_utils signature_def_utils_impl",
        ("saved_model.tag_constants",): "tag_constants",
        ("saved_model.utils",): "utils utils_impl",
    },
    "python.summary": {("summary",): "summary", ("train",): "summary_iterator"},
    "python.summary.writer": {("summary",): "writer writer_cache"},
    "python.training": {
        ("train",): "adadelta adagrad adam basic_session_run_hooks checkpoint_management checkpoint_utils coordinator "
        "ftrl gradient_descent input learning_rate_decay momentum monitored_session moving_averages optimizer "
        "queue_runner queue_runner_impl rmsprop saver session_manager session_run_hook supervisor training "
        "adagrad_da proximal_adagrad proximal_gradient_descent summary_io training_util warm_starting_util",
    },
    "python.util": {("compat",): "compat"},
}

# By module: the protocol buffers in it.
_MESSAGES = {
    "core.framework.attr_value_pb2": "AttrValue NameAttrList",
    "core.framework.function_pb2": "FunctionDef FunctionDefLibrary GradientDef",
    "core.framework.graph_pb2": "GraphDef",
    "core.framework.node_def_pb2": "NodeDef",
    "core.framework.op_def_pb2": "OpDef OpList",
    "core.framework.step_stats_pb2": "DeviceStepStats NodeExecStats StepStats",
    "core.framework.tensor_pb2": "TensorProto",
    "core.framework.tensor_shape_pb2": "TensorShapeProto",
    "core.framework.versions_pb2": "VersionDef",
    "core.protobuf.config_pb2": "ConfigProto GPUOptions GraphOptions OptimizerOptions RunMetadata RunOptions",
    "core.protobuf.rewriter_config_pb2": "RewriterConfig",
}

# Libraries import these at the top, and use them only on a cluster.
_EMPTY_MODULES = "python.training.server_lib python.training.sync_replicas_optimizer"

# Programs import these to register gradients, which here belong to the ops.
_GRADIENT_MODULES = "array control_flow data_flow image linalg math nn sparse state tensor_array"


def _publish() -> None:
    for family in _GRADIENT_MODULES.split():
        namespace(f"python.ops.{family}_grad")
    for package, groups in _MODULES.items():
        for sources, modules in groups.items():
            for module in modules.split():
                alias_namespace(f"{package}.{module}", *sources)
    for module, names in _MESSAGES.items():
        export_messages(module, names)
    for module in _EMPTY_MODULES.split():
        namespace(module)


_publish()
