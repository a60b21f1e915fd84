"""The configuration of TensorBoard's embedding projector."""

from __future__ import annotations

import os
from typing import Any

from google.protobuf import text_format

from graphmill.v1._exports import export
from graphmill.v1._files.whole_files import write_string_to_file


@export("contrib.tensorboard.plugins.projector.visualize_embeddings")
def visualize_embeddings(summary_writer: Any, config: Any) -> None:
    """Writes a ProjectorConfig where TensorBoard looks for it: beside a FileWriter's events, or in a directory."""
    is_path = isinstance(summary_writer, (str, os.PathLike))
    directory = summary_writer if is_path else summary_writer.get_logdir()
    write_string_to_file(os.path.join(directory, "projector_config.pbtxt"), text_format.MessageToString(config))
