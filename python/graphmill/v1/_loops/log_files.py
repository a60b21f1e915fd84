"""What a training loop writes into its directory beside checkpoints."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf


def write_graph(graph: Any, saver: Any, directory: Any, writer: Any) -> None:
    """Writes graph.pbtxt into the directory, and the graph and meta graph to the writer. Either may be None."""
    if directory:
        tf.train.write_graph(graph.as_graph_def(add_shapes=True), directory, "graph.pbtxt")
    if writer is not None:
        writer.add_graph(graph)
        writer.add_meta_graph(tf.train.export_meta_graph(graph=graph, saver_def=getattr(saver, "saver_def", None)))


def log_start(writer: Any, step: int) -> None:
    """Tells TensorBoard to drop what an earlier attempt wrote after this step."""
    writer.add_session_log(tf.SessionLog(status=tf.SessionLog.START), step)


def log_checkpoint(writer: Any, path: str, step: int) -> None:
    """Notes that a checkpoint was saved."""
    writer.add_session_log(tf.SessionLog(status=tf.SessionLog.CHECKPOINT, checkpoint_path=path), step)


def log_pace(writer: Any, global_step: Any, step: int, steps_per_second: float) -> None:
    """Logs the pace, and gives it to the writer if there is one."""
    tag = f"{global_step.op.name}/sec"
    if writer is not None:
        writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag=tag, simple_value=steps_per_second)]), step)
    tf.logging.info("%s: %g", tag, steps_per_second)
