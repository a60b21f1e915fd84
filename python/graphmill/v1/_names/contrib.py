"""The namespaces of tf.contrib's larger modules, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import alias_namespace, export_lazily, publish_package_lazily

_NETS = [
    "alexnet",
    "inception",
    "inception_v1",
    "inception_v2",
    "inception_v3",
    "overfeat",
    "resnet_utils",
    "resnet_v1",
    "resnet_v2",
    "vgg",
]
_SLIM_DATA = [
    "data_decoder",
    "data_provider",
    "dataset",
    "dataset_data_provider",
    "parallel_reader",
    "tfexample_decoder",
]

for _name in ("crf", "cudnn_rnn", "image", "integrate", "legacy_seq2seq", "metrics", "nn", "opt", "seq2seq", "summary"):
    publish_package_lazily(f"_contrib/{_name}", f"contrib.{_name}")
for _name in ("factorization", "graph_editor"):
    publish_package_lazily(f"_contrib/{_name}", f"contrib.{_name}")
publish_package_lazily("_contrib/gan", "contrib.gan.eval")
publish_package_lazily("_contrib/image", "contrib.resampler")
publish_package_lazily("_contrib/nn", "contrib.sparsemax")
publish_package_lazily("_contrib/metric_learning", "contrib.losses.metric_learning")
publish_package_lazily("_contrib/nets", *(f"contrib.slim.nets.{name}" for name in _NETS))
publish_package_lazily("_contrib/slim_data", *(f"contrib.slim.{name}" for name in _SLIM_DATA))
publish_package_lazily(
    "_contrib/learn",
    "contrib.learn.datasets",
    "contrib.learn.datasets.base",
    "contrib.learn.datasets.mnist",
    "contrib.learn.preprocessing",
    "examples.tutorials.mnist.mnist",
)

# By the public namespace: other paths to it, some of them from TensorFlow 0.x.
_OTHER_PATHS = {
    "contrib.learn.datasets": "contrib.learn.python.learn.datasets",
    "contrib.learn.datasets.base": "contrib.learn.python.learn.datasets.base",
    "contrib.learn.datasets.mnist": "contrib.learn.python.learn.datasets.mnist examples.tutorials.mnist.input_data",
    "contrib.learn.preprocessing": "contrib.learn.preprocessing.text contrib.learn.python.learn.preprocessing "
    "contrib.learn.python.learn.preprocessing.text contrib.learn.python.learn.preprocessing.categorical_vocabulary",
    "contrib.legacy_seq2seq": "nn.seq2seq python.ops.seq2seq models.rnn.seq2seq",
    "contrib.losses.metric_learning": "contrib.losses.python.metric_learning.metric_loss_ops",
    **{f"contrib.slim.nets.{name}": f"contrib.slim.python.slim.nets.{name}" for name in _NETS},
    **{f"contrib.slim.{name}": f"contrib.slim.python.slim.data.{name}" for name in _SLIM_DATA},
    "nn.rnn_cell": "models.rnn.rnn_cell",
    "python.ops.rnn": "models.rnn.rnn",
}
for _public, _paths in _OTHER_PATHS.items():
    for _path in _paths.split():
        alias_namespace(_path, _public)

# By the public namespace: the package inside it from which programs also import, and that package's modules.
_INNER_MODULES = {
    "contrib.crf": ("python", "ops.crf"),
    "contrib.cudnn_rnn": ("python", "layers.cudnn_rnn ops.cudnn_rnn_ops"),
    "contrib.image": ("python.ops", "dense_image_warp image_ops interpolate_spline sparse_image_warp"),
    "contrib.legacy_seq2seq": ("python", "ops.seq2seq"),
    "contrib.metrics": ("python", "metrics.classification ops.metric_ops"),
    "contrib.opt": (
        "python.training",
        "adamax addsign external_optimizer lars_optimizer lazy_adam_optimizer moving_average_optimizer "
        "nadam_optimizer powersign variable_clipping_optimizer weight_decay_optimizers",
    ),
    "contrib.seq2seq": (
        "python.ops",
        "attention_wrapper basic_decoder beam_search_decoder beam_search_ops decoder helper loss",
    ),
    "contrib.training": ("python.training", "hparam"),
}
for _public, (_package, _modules) in _INNER_MODULES.items():
    for _module in _modules.split():
        alias_namespace(f"{_public}.{_package}.{_module}", _public)

# Users' own mechanisms and helpers import these private names.
for _source, _module, _names in (
    ("mechanisms", "attention_wrapper", "BaseAttentionMechanism bahdanau_score luong_score"),
    ("monotonic", "attention_wrapper", "BaseMonotonicAttentionMechanism monotonic_probability_fn"),
    ("attention_wrapper", "attention_wrapper", "compute_attention"),
    ("training_helpers", "helper", "unstack_ta"),
):
    for _name in _names.split():
        export_lazily(
            f"graphmill.v1._contrib.seq2seq.{_source}", _name, f"contrib.seq2seq.python.ops.{_module}._{_name}"
        )
export_lazily(
    "graphmill.v1._contrib.legacy_seq2seq.decoders",
    "extract_argmax_and_embed",
    "contrib.legacy_seq2seq.python.ops.seq2seq._extract_argmax_and_embed",
    "nn.seq2seq._extract_argmax_and_embed",
)

for _name in ("HParams", "parse_values"):
    export_lazily("graphmill.v1._contrib.training.hparams", _name, f"contrib.training.{_name}")
for _name in ("rejection_sample", "resample_at_rate", "stratified_sample", "weighted_resample"):
    export_lazily("graphmill.v1._contrib.training.sampling", _name, f"contrib.training.{_name}")
export_lazily("graphmill.v1._contrib.ffmpeg", "decode_audio", "contrib.ffmpeg.decode_audio")
export_lazily("graphmill.v1._contrib.memory_stats", "max_bytes_in_use", "contrib.memory_stats.MaxBytesInUse")
export_lazily("graphmill.v1._framework.conversion", "constant_value", "contrib.util.constant_value")
