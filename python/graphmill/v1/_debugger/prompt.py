"""The debugger's commands."""

from __future__ import annotations

import cmd
import re
import sys
from typing import Any, Callable, NamedTuple

import numpy as np


class DebugTensorDatum(NamedTuple):
    """Says which tensor a filter is looking at."""

    tensor_name: str
    node_name: str
    output_slot: int


TensorFilter = Callable[[DebugTensorDatum, Any], Any]


def has_inf_or_nan(datum: DebugTensorDatum | None, tensor: Any) -> bool:
    """Returns whether a value has an infinity or a NaN in it."""
    array = np.asarray(tensor)
    return array.dtype.kind in "fc" and not np.isfinite(array).all()


class Prompt(cmd.Cmd):
    """Shows the values of the last run, and keeps what the user said about when to stop next."""

    prompt = "tfdbg> "

    def __init__(self) -> None:
        super().__init__()
        self.filters: dict[str, TensorFilter] = {"has_inf_or_nan": has_inf_or_nan}
        self.values: dict[Any, Any] = {}  # By tensor, in order of creation.
        self.awaited_filter: str | None = None
        self.runs_to_skip: float = 0

    def matches(self, filter_name: str) -> list[Any]:
        """Returns the tensors of the last run that a filter picks."""
        picks = self.filters[filter_name]
        return [
            tensor
            for tensor, value in self.values.items()
            if picks(DebugTensorDatum(tensor.name, tensor.op.name, tensor.value_index), value)
        ]

    def do_run(self, arguments: str) -> bool:
        """run [-t N | -f FILTER]: stops after the next run, after N runs, or after one in which a filter matches."""
        option, _, value = arguments.partition(" ")
        self.awaited_filter = None
        if option == "-t" and value.isdecimal():
            self.runs_to_skip = int(value) - 1
        elif option == "-f" and value in self.filters:
            self.awaited_filter = value
        elif arguments:
            print(f"run takes -t and a number, or -f and one of {sorted(self.filters)}.")
            return False
        return True

    def do_lt(self, arguments: str) -> None:
        """lt [-n PATTERN | -f FILTER]: lists the tensors of the last run, or those that match."""
        option, _, value = arguments.partition(" ")
        tensors = list(self.values)
        if option == "-f" and value in self.filters:
            tensors = self.matches(value)
        elif option == "-n":
            tensors = [tensor for tensor in tensors if re.search(value, tensor.name)]
        elif arguments:
            print(f"lt takes -n and a pattern, or -f and one of {sorted(self.filters)}.")
            return
        for tensor in tensors:
            print(f"{tensor.name}  {tensor.op.type}  {tensor.dtype.name}{list(np.shape(self.values[tensor]))}")

    def do_pt(self, name: str) -> None:
        """pt TENSOR: prints a tensor's value."""
        if (tensor := self._find(name)) is not None:
            print(self.values[tensor])

    def do_ni(self, name: str) -> None:
        """ni TENSOR: shows the op that makes a tensor, its inputs, and the line that built it."""
        if (tensor := self._find(name)) is not None:
            print(f"{tensor.op.type}({', '.join(source.name for source in tensor.op.inputs)}){tensor.op._origin()}")

    def do_exit(self, arguments: str) -> None:
        """exit: ends the program."""
        sys.exit("The debugger ended the program.")

    def do_EOF(self, arguments: str) -> bool:
        """At the end of the input, the program goes on without stopping again."""
        self.runs_to_skip = float("inf")
        return True

    do_r, do_list_tensors, do_print_tensor, do_node_info = do_run, do_lt, do_pt, do_ni

    def onecmd(self, line: str) -> bool:
        """Runs one command. A mistyped pattern does not end the program."""
        try:
            return super().onecmd(line)
        except re.error as error:
            print(f"That is not a regular expression: {error}.")
            return False

    def _find(self, name: str) -> Any:
        found = next((tensor for tensor in self.values if tensor.name in (name, f"{name}:0")), None)
        if found is None:
            print(f"The last run has no tensor '{name}'. `lt` lists them.")
        return found
