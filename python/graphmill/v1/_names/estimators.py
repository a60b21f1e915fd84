"""The names of Estimators and feature columns, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import alias_namespace, export_lazily, export_listed_lazily

_ESTIMATOR = ("estimator",)
_EXPORT = ("estimator.export",)
_EXPERIMENTAL = ("estimator.experimental", "contrib.estimator")
_CONTRIB = ("contrib.estimator",)
_COLUMNS = ("feature_column",)
_SEQUENCES = (*_COLUMNS, "contrib.feature_column")
_ID_KINDS = ("hash_bucket", "identity", "vocabulary_file", "vocabulary_list")
_LAYERS = ("contrib.layers",)
_LEARN = ("contrib.learn",)
_OLDER_ID_KINDS = ("hash_bucket", "integerized_feature", "keys", "vocabulary_file")
_STOPPING = "stop_if_higher_hook stop_if_lower_hook stop_if_no_decrease_hook stop_if_no_increase_hook"

# A module, some of its names, and the namespaces that have them.
_NAMES = [
    ("_estimator.config", "RunConfig", _ESTIMATOR),
    ("_estimator.specs", "EstimatorSpec ModeKeys WarmStartSettings", _ESTIMATOR),
    ("_estimator.specs", "LOSS_METRIC_KEY", ("python.estimator.model_fn",)),
    ("_estimator.estimator", "Estimator", _ESTIMATOR),
    ("_estimator.train_and_evaluate", "EvalSpec TrainSpec train_and_evaluate", _ESTIMATOR),
    ("_estimator.exporters", "BestExporter Exporter FinalExporter LatestExporter", _ESTIMATOR),
    ("_estimator.export_outputs", "ClassificationOutput ExportOutput PredictOutput RegressionOutput", _EXPORT),
    ("_estimator.receivers", "ServingInputReceiver TensorServingInputReceiver", _EXPORT),
    ("_estimator.receivers", "build_parsing_serving_input_receiver_fn build_raw_serving_input_receiver_fn", _EXPORT),
    ("_estimator.inputs", "numpy_input_fn pandas_input_fn", ("estimator.inputs",)),
    (
        "_estimator.early_stopping",
        f"make_early_stopping_hook make_stop_at_checkpoint_step_hook {_STOPPING}",
        _EXPERIMENTAL,
    ),
    ("_estimator.early_stopping", "read_eval_metrics", _CONTRIB),
    ("_estimator.in_memory", "InMemoryEvaluatorHook", _EXPERIMENTAL),
    ("_estimator.in_memory", "from_estimator", ("contrib.predictor",)),
    ("_estimator.extenders", "add_metrics", (*_ESTIMATOR, *_CONTRIB)),
    ("_estimator.extenders", "TowerOptimizer clip_gradients_by_norm forward_features replicate_model_fn", _CONTRIB),
    (
        "_estimator.tpu",
        "InputPipelineConfig RunConfig TPUConfig TPUEstimator TPUEstimatorSpec",
        ("estimator.tpu", "contrib.tpu"),
    ),
    ("_estimator.canned.linear", "LinearClassifier LinearEstimator LinearRegressor", _ESTIMATOR),
    ("_estimator.canned.linear", "BaselineClassifier BaselineEstimator BaselineRegressor", _ESTIMATOR),
    ("_estimator.canned.dnn", "DNNClassifier DNNEstimator DNNRegressor", _ESTIMATOR),
    ("_estimator.canned.wide_and_deep", "DNNLinearCombinedClassifier DNNLinearCombinedRegressor", _ESTIMATOR),
    ("_estimator.canned.wide_and_deep", "DNNLinearCombinedEstimator", _ESTIMATOR),
    ("_estimator.canned.parsing", "classifier_parse_example_spec regressor_parse_example_spec", _ESTIMATOR),
    ("_estimator.canned.models", "call_logit_fn dnn_logit_fn_builder linear_logit_fn_builder", _EXPERIMENTAL),
    ("_estimator.canned.class_heads", "binary_classification_head multi_class_head multi_label_head", _CONTRIB),
    (
        "_estimator.canned.regression_heads",
        "logistic_regression_head poisson_regression_head regression_head",
        _CONTRIB,
    ),
    ("_estimator.canned.multi_head", "multi_head", _CONTRIB),
    ("_columns.base", "make_parse_example_spec", _COLUMNS),
    ("_columns.numeric", "bucketized_column numeric_column", _COLUMNS),
    ("_columns.categorical", " ".join(f"categorical_column_with_{kind}" for kind in _ID_KINDS), _COLUMNS),
    ("_columns.combined", "crossed_column weighted_categorical_column", _COLUMNS),
    ("_columns.embedding", "embedding_column indicator_column shared_embedding_columns", _COLUMNS),
    ("_columns.layers", "input_layer linear_model", _COLUMNS),
    ("_columns.sequences", " ".join(f"sequence_categorical_column_with_{kind}" for kind in _ID_KINDS), _SEQUENCES),
    ("_columns.sequences", "sequence_numeric_column", _SEQUENCES),
    ("_columns.sequences", "sequence_input_layer", ("contrib.feature_column",)),
    ("_columns.older", "bucketized_column crossed_column real_valued_column weighted_sparse_column", _LAYERS),
    ("_columns.older", "embedding_column one_hot_column shared_embedding_columns", _LAYERS),
    ("_columns.older", " ".join(f"sparse_column_with_{kind}" for kind in _OLDER_ID_KINDS), _LAYERS),
    ("_columns.older_layers", "input_from_feature_columns weighted_sum_from_feature_columns", _LAYERS),
    ("_columns.older_layers", "create_feature_spec_for_parsing infer_real_valued_columns", _LAYERS),
    ("_sparse.crosses", "sparse_feature_cross", _LAYERS),
    ("_estimator.learn.specs", "MetricSpec ModeKeys ModelFnOps NotFittedError PredictionKey RunConfig", _LEARN),
    ("_estimator.learn.specs", "InputFnOps ProblemType build_parsing_serving_input_fn", _LEARN),
    ("_estimator.learn.estimator", "Estimator SKCompat", _LEARN),
    ("_estimator.learn.canned", "DNNClassifier DNNRegressor LinearClassifier LinearRegressor", _LEARN),
    ("_estimator.learn.canned", "DNNLinearCombinedClassifier DNNLinearCombinedRegressor", _LEARN),
    (
        "_estimator.learn.feeding",
        "infer_real_valued_columns_from_input infer_real_valued_columns_from_input_fn",
        _LEARN,
    ),
    ("_estimator.learn.feeding", "numpy_input_fn pandas_input_fn", ("contrib.learn.io",)),
    (
        "_estimator.learn.reading",
        "read_batch_examples read_batch_features read_batch_record_features read_keyed_batch_examples",
        ("contrib.learn.io", *_LEARN),
    ),
    ("_estimator.learn.reading", "infer run_feeds run_n", ("contrib.learn.graph_actions", *_LEARN)),
    ("_estimator.learn.monitors", "ValidationMonitor replace_monitors_with_hooks", ("contrib.learn.monitors",)),
    ("_estimator.learn.experiment", "Experiment ExportStrategy make_export_strategy", _LEARN),
    ("_estimator.learn.experiment", "run", ("contrib.learn.learn_runner",)),
    ("_loops.step_hooks", "NanLossDuringTrainingError", _LEARN),
    ("_checkpoints.vocabularies", "VocabInfo", _ESTIMATOR),
    ("_loops.tracing", "ProfilerHook", _ESTIMATOR),
    ("_loops.hook", "SecondOrStepTimer SessionRunArgs SessionRunContext SessionRunHook SessionRunValues", _ESTIMATOR),
    ("_loops.step_hooks", "FeedFnHook FinalOpsHook GlobalStepWaiterHook LoggingTensorHook", _ESTIMATOR),
    ("_loops.step_hooks", "NanLossDuringTrainingError NanTensorHook StopAtStepHook", _ESTIMATOR),
    ("_loops.saving_hooks", "CheckpointSaverHook CheckpointSaverListener StepCounterHook SummarySaverHook", _ESTIMATOR),
]

# Private names that programs import: where each is, and its module and name here.
_PRIVATE_NAMES = {
    "python.estimator.estimator._load_global_step_from_checkpoint_dir": ("_estimator.estimator", "load_global_step"),
    "python.estimator.estimator._verify_model_fn_args": ("_estimator.calling", "verify_model_fn_args"),
    "python.estimator.model_fn._TPUEstimatorSpec": ("_estimator.tpu", "TPUEstimatorSpec"),
    "python.feature_column.feature_column._LazyBuilder": ("_columns.base", "LazyBuilder"),
}

# By namespace: the modules that programs import its names from.
_MODULES = {
    "estimator": "python.estimator.estimator python.estimator.exporter python.estimator.model_fn "
    "python.estimator.run_config python.estimator.training",
    "estimator.export": "python.estimator.export.export python.estimator.export.export_output",
    "estimator.inputs": "python.estimator.inputs.numpy_io python.estimator.inputs.pandas_io",
    "feature_column": "python.feature_column.feature_column python.feature_column.feature_column_lib",
    "contrib.layers": "contrib.layers.feature_column contrib.layers.python.layers.feature_column",
    "contrib.learn": "contrib.learn.python.learn contrib.learn.python.learn.estimators contrib.learn.utils "
    "contrib.learn.python.learn.estimators.estimator contrib.learn.python.learn.estimators.model_fn "
    "contrib.learn.python.learn.estimators.run_config contrib.learn.python.learn.metric_spec "
    "contrib.learn.python.learn.utils.input_fn_utils contrib.learn.python.learn.utils.saved_model_export_utils",
    "contrib.learn.io": "contrib.learn.python.learn.learn_io contrib.learn.python.learn.learn_io.graph_io",
    "contrib.learn.learn_runner": "contrib.learn.python.learn.learn_runner",
    "contrib.learn.monitors": "contrib.learn.python.learn.monitors",
    "estimator.tpu": "contrib.tpu.python.tpu.tpu_config contrib.tpu.python.tpu.tpu_estimator",
}


def _publish() -> None:
    for module, names, spaces in _NAMES:
        for space in spaces:
            export_listed_lazily(f"graphmill.v1.{module}", names, space)
    for path, (module, name) in _PRIVATE_NAMES.items():
        export_lazily(f"graphmill.v1.{module}", name, path)
    for source, modules in _MODULES.items():
        for module in modules.split():
            alias_namespace(module, source)


_publish()
