"""Finding the first tensor of a graph that is not finite."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.grouping import group
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies
from graphmill.v1._framework.tensor import Tensor


@export("add_check_numerics_ops")
def add_check_numerics_ops() -> Operation:
    """Returns an operation that checks every float tensor of the graph so far, and names the first NaN or infinity."""
    operations = get_default_graph().get_operations()
    for operation in operations:
        if operation.type in ("Switch", "RefSwitch"):
            raise ValueError(
                f"add_check_numerics_ops cannot check inside tf.cond or tf.while_loop, and '{operation.name}' is part "
                "of one. Put tf.check_numerics on the tensors of interest."
            )
    previous: list[Tensor] = []
    for operation in operations:
        for output in operation.outputs:
            if output.dtype.is_floating and not output.dtype._is_ref_dtype:
                with control_dependencies(previous):
                    previous = [tf.check_numerics(output, output.name)]
    return group(*previous)
