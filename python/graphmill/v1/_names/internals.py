"""Names that load when they are first used: tf.config, and what the modules of `module_aliases` have of their own."""

from __future__ import annotations

from graphmill.v1._exports import export_listed_lazily, export_mapping_lazily

_JACOBIANS = {"_internals.jacobians": "batch_jacobian jacobian"}
_SAMPLED = {"_internals.networks": "_compute_sampled_logits=compute_sampled_logits _sum_rows=sum_rows"}
_NCCL = {"_internals.nccl": "all_max all_min all_prod all_sum"}

# By namespace, and then by the module of graphmill.v1 that has them.
_NAMES: dict[str, dict[str, str]] = {
    "": {"_checkpoints.module": "Module", "_protos.messages": "LogMessage"},
    "config": {
        "_internals.config": "experimental_list_devices=list_device_names get_soft_device_placement "
        "set_soft_device_placement"
    },
    "config.experimental": {
        "_internals.config": "get_memory_growth get_visible_devices list_logical_devices list_physical_devices "
        "set_memory_growth set_visible_devices"
    },
    "config.optimizer": {"_internals.config": "get_experimental_options get_jit set_experimental_options set_jit"},
    "config.threading": {
        "_internals.config": "get_inter_op_parallelism_threads get_intra_op_parallelism_threads "
        "set_inter_op_parallelism_threads set_intra_op_parallelism_threads"
    },
    "contrib.nccl": _NCCL,
    "debugging": {"_internals.config": "get_log_device_placement set_log_device_placement"},
    "models.rnn.ptb.reader": {"_version_zero.ptb_reader": "ptb_iterator ptb_producer ptb_raw_data"},
    "python.client.device_lib": {"_internals.config": "list_local_devices"},
    "python.data.ops.dataset_ops": {"_data.dataset": "DatasetV1=Dataset DatasetV2=Dataset"},
    "python.debug": {
        "_debugger.prompt": "DebugTensorDatum has_inf_or_nan",
        "_debugger.session": "LocalCLIDebugHook LocalCLIDebugWrapperSession",
    },
    "python.eager.backprop": {"_ops.gradient_tape": "GradientTape"},
    "python.eager.context": {
        "_internals.modes": "executing_eagerly=is_off in_eager_mode=is_off in_graph_mode graph_mode"
    },
    "python.framework.device": {"_framework.devices": "canonical_name"},
    "python.framework.device_spec": {"_framework.devices": "DeviceSpecV1=DeviceSpec"},
    "python.framework.ops": {
        "_framework.indexed_slices": "IndexedSlicesValue",
        "_profiler.arithmetic": "get_stats_for_node_def",
        "_slim.variables": "get_name_scope",
        "_internals.modes": "executing_eagerly_outside_functions=is_off inside_function",
        "_internals.tensors": "_get_graph_from_inputs=get_graph_from_inputs convert_n_to_tensor uid "
        "convert_n_to_tensor_or_indexed_slices internal_convert_to_tensor is_dense_tensor_like",
    },
    "python.framework.smart_cond": {"_internals.tensors": "smart_constant_value", "_layers.decisions": "smart_cond"},
    "python.framework.tensor_shape": {
        "_framework.dimension": "as_dimension",
        "_framework.tensor_shape": "as_shape unknown_shape",
        "_internals.tensors": "matrix scalar vector",
    },
    "python.framework.tensor_util": {
        "_framework.constants": "constant_value",
        "_internals.tensors": "TensorShapeProtoToList=shape_proto_to_list constant_value_as_shape",
    },
    "python.layers.convolutional": {
        "_layers.convolutions": "Convolution1D=Conv1D Convolution2D=Conv2D Convolution3D=Conv3D",
        "_layers.separable_convolutions": "SeparableConvolution1D=SeparableConv1D "
        "SeparableConvolution2D=SeparableConv2D",
        "_layers.transposed_convolutions": "Convolution2DTranspose=Conv2DTranspose "
        "Convolution3DTranspose=Conv3DTranspose",
    },
    "python.layers.normalization": {"_layers.normalization": "BatchNorm=BatchNormalization"},
    "python.layers.utils": {
        "_internals.layer_sizes": "conv_output_length convert_data_format deconv_output_length normalize_data_format "
        "normalize_padding normalize_tuple"
    },
    "python.ops.array_ops": {"_internals.tensors": "shape_internal"},
    "python.ops.confusion_matrix": {"_internals.weights": "remove_squeezable_dimensions"},
    "python.ops.control_flow_ops": {"_framework.grouping": "with_dependencies", "_internals.tensors": "merge switch"},
    "python.ops.control_flow_util": {
        "_internals.modes": "EnableControlFlowV2=is_off GraphOrParentsInXlaContext=is_off InXlaContext=is_off"
    },
    "python.ops.gradients_impl": {"_internals.networks": "_hessian_vector_product=hessian_vector_product"},
    "python.ops.image_ops_impl": {
        "_internals.images": "_Check3DImage=check_image _CheckAtLeast3DImage=check_images _ImageDimensions=extents_of "
        "_assert=require _is_tensor=is_tensor"
    },
    "python.ops.nn": _SAMPLED,
    "python.ops.nn_impl": _SAMPLED,
    "python.ops.nn_ops": {"_ops.nn_dropout": "_get_noise_shape=_shape_of_noise"},
    "python.ops.rnn": {
        "_internals.networks": "_infer_state_dtype=infer_state_dtype _rnn_step=rnn_step",
        "_rnn.static": "_reverse_seq=_reversed_steps",
        "_rnn.steps": "_best_effort_input_batch_size=best_effort_input_batch_size",
    },
    "python.ops.rnn_cell": {"_internals.networks": "_state_size_with_prefix=state_size_with_prefix"},
    "python.ops.rnn_cell_impl": {
        "_internals.networks": "_BIAS_VARIABLE_NAME=BIAS_NAME _WEIGHTS_VARIABLE_NAME=WEIGHTS_NAME _Linear=Linear "
        "_concat=concat_sizes _like_rnncell=is_like_cell _state_size_with_prefix=state_size_with_prefix",
        "_rnn.cell": "_RNNCell=RNNCell",
    },
    "contrib.rnn.python.ops.core_rnn_cell": {"_internals.networks": "_Linear=Linear"},
    "python.training.moving_averages": {"_internals.networks": "weighted_moving_average"},
    "python.ops.init_ops": {
        "_variables.initializers": "Constant Identity Initializer Ones Orthogonal RandomNormal RandomUniform "
        "TruncatedNormal Zeros",
        "_variables.scaled_initializers": "GlorotNormal GlorotUniform UniformUnitScaling VarianceScaling "
        "_compute_fans=fans_of",
    },
    "python.ops.math_ops": {"_raw.wrappers": "_bucketize=bucketize"},
    "python.ops.metrics_impl": {
        "_internals.state": "metric_variable",
        "_internals.weights": "_remove_squeezable_dimensions=align_for_metric",
        "_metrics.classes": "_streaming_confusion_matrix=running_confusion_matrix",
    },
    "python.ops.nccl_ops": _NCCL,
    "python.ops.parallel_for": _JACOBIANS,
    "python.ops.parallel_for.gradients": _JACOBIANS,
    "python.ops.resource_variable_ops": {
        "_internals.state": "is_resource_variable",
        "_variables.resource_variable": "ResourceVariable",
    },
    "python.ops.resources": {
        "_internals.state": "initialize_resources local_resources register_resource shared_resources"
    },
    "python.ops.variable_scope": {"_variables.variable": "variable=Variable"},
    "python.ops.variables": {
        "_variables.reference_variable": "RefVariable",
        "_variables.variable": "VariableV1=Variable",
    },
    "python.ops.weights_broadcast_ops": {"_internals.weights": "assert_broadcastable broadcast_weights"},
    "python.tf2": {"_internals.modes": "enabled=is_off"},
    "python.training.slot_creator": {"_internals.state": "create_slot create_slot_with_initializer create_zeros_slot"},
    "python.util.all_util": {"_internals.functions": "make_all remove_undocumented"},
    "python.util.function_utils": {"_internals.functions": "fn_args has_kwargs"},
    "python.util.tf_decorator": {"_internals.functions": "make_decorator unwrap"},
    "python.util.tf_export": {"_internals.functions": "tf_export"},
    "python.util.tf_inspect": {"_internals.functions": "ArgSpec getargspec getfullargspec"},
}

for _path, _modules in _NAMES.items():
    for _module, _entries in _modules.items():
        export_listed_lazily(f"graphmill.v1.{_module}", _entries, _path)

export_listed_lazily("contextlib", "contextmanager", "python.util.tf_contextlib")
export_listed_lazily(
    "inspect",
    "FullArgSpec currentframe getcallargs getdoc getfile getmembers getmodule getmro getsource isclass isfunction "
    "isgenerator ismethod ismodule isroutine stack",
    "python.util.tf_inspect",
)
export_mapping_lazily("graphmill.v1._internals.tensors", "REFERENCE_DTYPES", "python.framework.dtypes")
