"""The callback that writes logs for TensorBoard."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._keras.backend.session import get_session
from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.training.callbacks import Callback


def _as_pictures(weight: Any) -> Any:
    """Returns a grey picture for each output channel of a kernel, or one of a vector or a matrix."""
    sizes = weight.shape.as_list()
    if len(sizes) < 3:
        return tf.reshape(weight, [1, -1, sizes[-1] if sizes else 1, 1])
    return tf.transpose(tf.reshape(weight, [sizes[0], -1, sizes[-1], 1]), [2, 0, 1, 3])


@keras_export("callbacks")
class TensorBoard(Callback):
    """Writes the logs, the graph, and every `histogram_freq` epochs the weights as histograms and perhaps pictures.

    `update_freq` is "epoch", "batch", or a number of samples between the batches whose logs are written too.
    """

    def __init__(
        self,
        log_dir: Any = "./logs",
        histogram_freq: int = 0,
        batch_size: int = 32,
        write_graph: bool = True,
        write_grads: bool = False,
        write_images: bool = False,
        embeddings_freq: int = 0,
        embeddings_layer_names: Any = None,
        embeddings_metadata: Any = None,
        embeddings_data: Any = None,
        update_freq: Any = "epoch",
        profile_batch: int = 2,
    ) -> None:
        if embeddings_freq or (write_grads and histogram_freq):
            tf.logging.warning("graphmill's TensorBoard callback writes no embeddings and no histograms of gradients.")
        self.log_dir, self.histogram_freq = os.fspath(log_dir), histogram_freq
        self.write_graph, self.write_images = write_graph, write_images
        self.update_freq = 1 if update_freq == "batch" else update_freq
        self.merged: Any = None
        self._batches = self._unwritten_samples = 0

    def set_model(self, model: Any) -> None:
        """Opens the event file."""
        self.model, self.sess = model, get_session(model.outputs or ())
        self.writer = tf.summary.FileWriter(self.log_dir, self.sess.graph if self.write_graph else None)

    def _write_logs(self, logs: Any, step: int, prefix: str = "") -> None:
        numbers = {name: value for name, value in logs.items() if name not in ("batch", "size") and not np.ndim(value)}
        prefix = "" if is_standalone() else prefix
        values = [tf.Summary.Value(tag=prefix + name, simple_value=float(value)) for name, value in numbers.items()]
        self.writer.add_summary(tf.Summary(value=values), step)
        self.writer.flush()

    def _weight_summaries(self) -> list[Any]:
        summaries = []
        with self.sess.graph.as_default():
            for weight in self.model.weights:
                name = weight.name.replace(":", "_")
                summaries.append(tf.summary.histogram(name, weight, collections=[]))
                if self.write_images:
                    summaries.append(tf.summary.image(name, _as_pictures(weight), collections=[]))
        return summaries

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        """Writes the batch's logs, if that is due."""
        self._unwritten_samples += (logs or {}).get("size", 1)
        if self.update_freq != "epoch" and self._unwritten_samples >= self.update_freq:
            self._write_logs(logs or {}, self._batches, "batch_")
            self._unwritten_samples = 0
        self._batches += 1

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Writes the epoch's logs."""
        if self.histogram_freq and epoch % self.histogram_freq == 0:
            self.merged = self.merged or self._weight_summaries()
            for summary in self.sess.run(self.merged):
                self.writer.add_summary(summary, epoch)
        self._write_logs(logs or {}, epoch, "epoch_")

    def on_train_end(self, logs: Any = None) -> None:
        """Closes the event file."""
        self.writer.close()
