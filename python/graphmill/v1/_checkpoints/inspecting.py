"""tensorflow.python.tools.inspect_checkpoint."""

from __future__ import annotations

import math
import re

from graphmill.v1._checkpoints.reader import CheckpointReader
from graphmill.v1._checkpoints.state import PathLike
from graphmill.v1._framework.errors import OpError


def print_tensors_in_checkpoint_file(
    file_name: PathLike,
    tensor_name: str | None,
    all_tensors: bool,
    all_tensor_names: bool = False,
    count_exclude_pattern: str = "",
) -> None:
    """Prints one tensor of a checkpoint, all of them, or all their names; with none of those, their dtypes and shapes.

    The count at the end leaves out the keys that match `count_exclude_pattern`. A failure is printed, not raised.
    """
    try:
        reader = CheckpointReader(file_name)
        shapes = reader.get_variable_to_shape_map()
        keys = sorted(shapes) if all_tensors or all_tensor_names else [tensor_name] if tensor_name else []
        for key in keys:
            print("tensor_name: ", key)
            if all_tensors or not all_tensor_names:
                print(reader.get_tensor(key))
        if not keys:
            print(reader.debug_string().decode())
    except OpError as error:
        print(error.message)
        return
    counted = (key for key in shapes if not (count_exclude_pattern and re.search(count_exclude_pattern, key)))
    print(f"# Total number of params: {sum(math.prod(shapes[key]) for key in counted)}")
