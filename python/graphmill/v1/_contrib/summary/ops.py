"""The summaries, and when they are recorded."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.summary.writers import default_of, defaults, public
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._layers.decisions import smart_cond
from graphmill.v1._summary.naming import summary_scope
from graphmill.v1._summary.writer import FileWriter

_SUMMARIES = "_SUMMARY_V2"


@public
def should_record_summaries() -> Any:
    """Returns whether summaries that are made here are recorded: a bool, or a tensor."""
    return defaults.should_record() if callable(defaults.should_record) else defaults.should_record


@public
def always_record_summaries() -> Any:
    """Returns a context whose summaries are recorded whenever they run."""
    return default_of("should_record", True)


@public
def never_record_summaries() -> Any:
    """Returns a context whose summaries are never recorded, as outside any such context."""
    return default_of("should_record", False)


@public
def record_summaries_every_n_global_steps(n: Any, global_step: Any = None) -> Any:
    """Returns a context whose summaries are recorded when `n` divides the global step."""
    step = tf.train.get_or_create_global_step() if global_step is None else global_step
    return default_of("should_record", lambda: tf.equal(step % n, 0))


@public
def all_summary_ops() -> Any:
    """Returns the ops that write this graph's summaries."""
    return tf.get_collection(_SUMMARIES)


def _recorded(name: str, family: str | None, step: Any, summarize: Callable[[str], Any]) -> Any:
    writer = defaults.writer
    if writer is None:
        return tf.no_op()
    step = tf.train.get_or_create_global_step() if step is None else step

    def record() -> Any:
        with tf.control_dependencies([writer._call(FileWriter.add_summary, summarize(tag), step)]):
            return tf.constant(True)

    with summary_scope(name, family) as (tag, _):
        was_recorded = smart_cond(should_record_summaries(), record, lambda: tf.constant(False))
    tf.add_to_collection(_SUMMARIES, was_recorded)
    return was_recorded


@public
def scalar(name: str, tensor: Any, family: str | None = None, step: Any = None) -> Any:
    """Writes one number, at `step` or at the global step."""
    return _recorded(name, family, step, lambda tag: apply_tensor_op("ScalarSummary", tag, tensor))


@public
def histogram(name: str, tensor: Any, family: str | None = None, step: Any = None) -> Any:
    """Writes how the values are distributed."""
    return _recorded(name, family, step, lambda tag: apply_tensor_op("HistogramSummary", tag, tensor))


@public
def image(
    name: str, tensor: Any, bad_color: Any = None, max_images: int = 3, family: str | None = None, step: Any = None
) -> Any:
    """Writes the first images of a batch. `bad_color` is the uint8 colour of pixels that are not finite."""
    colour = {} if bad_color is None else {"bad_color": tf.make_tensor_proto(tf.get_static_value(bad_color), tf.uint8)}
    return _recorded(
        name, family, step, lambda tag: apply_tensor_op("ImageSummary", tag, tensor, max_images=max_images, **colour)
    )


@public
def audio(name: str, tensor: Any, sample_rate: Any, max_outputs: int, family: Any = None, step: Any = None) -> Any:
    """Writes the first sounds of a batch."""
    rate = tf.cast(sample_rate, tf.float32)
    return _recorded(
        name, family, step, lambda tag: apply_tensor_op("AudioSummaryV2", tag, tensor, rate, max_outputs=max_outputs)
    )


@public
def generic(name: str, tensor: Any, metadata: Any = None, family: str | None = None, step: Any = None) -> Any:
    """Writes a whole tensor, for the TensorBoard plugin that a SummaryMetadata names."""
    described = metadata.SerializeToString() if hasattr(metadata, "SerializeToString") else metadata
    described = b"" if described is None else described
    return _recorded(name, family, step, lambda tag: apply_tensor_op("TensorSummaryV2", tag, tensor, described))
