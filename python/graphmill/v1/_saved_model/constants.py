"""The names that SavedModels use for their files, tags, signatures and collections."""

from __future__ import annotations

from graphmill.v1._exports import export_value

ASSETS_DIRECTORY = "assets"
ASSETS_KEY = "saved_model_assets"
LEGACY_INIT_OP_KEY = "legacy_init_op"
MAIN_OP_KEY = "saved_model_main_op"
SAVED_MODEL_FILENAME_PB = "saved_model.pb"
SAVED_MODEL_FILENAME_PBTXT = "saved_model.pbtxt"
SAVED_MODEL_SCHEMA_VERSION = 1
VARIABLES_DIRECTORY = "variables"
VARIABLES_FILENAME = "variables"

CLASSIFY_INPUTS = "inputs"
CLASSIFY_METHOD_NAME = "tensorflow/serving/classify"
CLASSIFY_OUTPUT_CLASSES = "classes"
CLASSIFY_OUTPUT_SCORES = "scores"
DEFAULT_SERVING_SIGNATURE_DEF_KEY = "serving_default"
PREDICT_INPUTS = "inputs"
PREDICT_METHOD_NAME = "tensorflow/serving/predict"
PREDICT_OUTPUTS = "outputs"
REGRESS_INPUTS = "inputs"
REGRESS_METHOD_NAME = "tensorflow/serving/regress"
REGRESS_OUTPUTS = "outputs"

GPU = "gpu"
SERVING = "serve"
TPU = "tpu"
TRAINING = "train"

_PREFIXES_BY_MODULE = {
    "constants": ("ASSETS_", "LEGACY_", "MAIN_", "SAVED_", "VARIABLES_"),
    "signature_constants": ("CLASSIFY_", "DEFAULT_", "PREDICT_", "REGRESS_"),
    "tag_constants": ("GPU", "SERVING", "TPU", "TRAINING"),
}

for _module, _prefixes in _PREFIXES_BY_MODULE.items():
    for _name in [name for name in globals() if name.startswith(_prefixes)]:
        export_value(globals()[_name], f"saved_model.{_name}", f"saved_model.{_module}.{_name}")
export_value("assets.extra", "python.saved_model.constants.EXTRA_ASSETS_DIRECTORY")
export_value("eval", "python.saved_model.tag_constants.EVAL")
