"""The names of summaries and event files, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_messages, publish_package_lazily

_PROJECTOR = "contrib.tensorboard.plugins.projector"

publish_package_lazily("_summary", "summary", "python.ops.summary_op_util", _PROJECTOR)

export_messages("core.framework.summary_pb2", "HistogramProto Summary SummaryDescription SummaryMetadata")
export_messages("core.util.event_pb2", "Event LogMessage SessionLog TaggedRunMetadata")
export_messages("summary", "Event SessionLog Summary SummaryDescription TaggedRunMetadata")
for _module in (_PROJECTOR, f"{_PROJECTOR}.projector_config_pb2"):
    export_messages(_module, "EmbeddingInfo ProjectorConfig SpriteMetadata")
export_messages("", "Event HistogramProto SessionLog Summary SummaryMetadata")

for _kind in (
    "audio_summary",
    "histogram_summary",
    "image_summary",
    "merge_all_summaries",
    "merge_summary",
    "scalar_summary",
):
    export_lazily("graphmill.v1._summary.tagged_ops", _kind, _kind, f"contrib.deprecated.{_kind}")
export_lazily("graphmill.v1._summary.tagged_ops", "tensor_summary", "tensor_summary")

for _module in ("pywrap_tensorflow", "python.pywrap_tensorflow"):
    export_lazily("graphmill.v1._summary.events", "EventsWriter", f"{_module}.EventsWriter")
export_lazily("graphmill.v1._summary.events", "summary_iterator", "train.summary_iterator")
export_lazily("graphmill.v1._summary.writer", "FileWriter", "train.SummaryWriter")
export_lazily("graphmill.v1._summary.writer", "FileWriterCache", "train.SummaryWriterCache")
