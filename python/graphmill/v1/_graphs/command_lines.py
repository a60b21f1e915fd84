"""The command lines of the tools, as in `graphmill run -m tensorflow.python.tools.freeze_graph`."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._checkpoints.inspecting import print_tensors_in_checkpoint_file
from graphmill.v1._exports import export
from graphmill.v1._graphs import graph_util
from graphmill.v1._graphs.files import read_graph_def, write_message
from graphmill.v1._graphs.freeze_graph import freeze_graph, split_names

_DETECTED = "not needed: a file's contents tell"


def _truth(word: str) -> bool:
    if word.lower() not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"expected true or false, not {word!r}")
    return word.lower() == "true"


class _Parser(argparse.ArgumentParser):
    def add_switch(self, flag: str, default: bool, help: str) -> None:
        self.add_argument(flag, nargs="?", const=True, type=_truth, default=default, metavar="BOOL", help=help)

    def add_dtypes(self) -> None:
        self.add_argument(
            "--placeholder_type_enum", default="1", help="the inputs' DataType numbers, or one for all (1 is float32)"
        )

    @contextlib.contextmanager
    def options(self) -> Iterator[argparse.Namespace]:
        """Within the block, bad input ends the program with its message."""
        try:
            yield self.parse_args()
        except (tf.errors.OpError, OSError, ValueError, KeyError, AssertionError) as error:
            sys.exit(f"{self.prog}: {getattr(error, 'message', error)}")


def _dtypes(numbers: str) -> Any:
    dtypes = [int(number) for number in split_names(numbers)]
    return dtypes[0] if len(dtypes) == 1 else dtypes


@export("python.tools.freeze_graph.main", "python.tools.freeze_graph.run_main")
def freeze_graph_main() -> None:
    """Runs freeze_graph's command line."""
    parser = _Parser("freeze_graph", description="Makes one file of a graph and its checkpoint.")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--input_graph", help="a GraphDef file")
    source.add_argument("--input_meta_graph", help="a MetaGraph file")
    source.add_argument("--input_saved_model_dir", help="a SavedModel's folder")
    parser.add_argument("--saved_model_tags", default="serve", help="the tags of the SavedModel's graph")
    parser.add_argument("--input_checkpoint", default="", help="the checkpoint's prefix")
    parser.add_argument("--input_saver", help="a SaverDef file")
    parser.add_argument("--output_graph", required=True, help="the file to write")
    parser.add_argument("--output_node_names", required=True, help="the nodes to keep, separated by commas")
    parser.add_argument("--initializer_nodes", help="nodes to run before freezing")
    parser.add_argument("--variable_names_whitelist", default="", help="freeze only these variables")
    parser.add_argument("--variable_names_blacklist", default="", help="do not freeze these variables")
    parser.add_switch("--clear_devices", True, "leave out the nodes' devices")
    parser.add_switch("--input_binary", False, _DETECTED)
    for flag in ("--checkpoint_version", "--restore_op_name", "--filename_tensor_name"):
        parser.add_argument(flag, help=_DETECTED)
    with parser.options() as options:
        freeze_graph(**vars(options))


@export("python.tools.optimize_for_inference.main")
def optimize_for_inference_main() -> None:
    """Runs optimize_for_inference's command line."""
    parser = _Parser("optimize_for_inference", description="Keeps what inference needs, and folds batch norms.")
    parser.add_argument("--input", required=True, help="a GraphDef file")
    parser.add_argument("--output", required=True, help="the file to write")
    parser.add_argument("--input_names", default="", help="the nodes that become placeholders, separated by commas")
    parser.add_argument("--output_names", required=True, help="the nodes to keep")
    parser.add_dtypes()
    parser.add_switch("--frozen_graph", True, "write binary rather than text")
    parser.add_switch("--toco_compatible", False, "not needed: no op that TOCO lacks is added")
    with parser.options() as options:
        ends = split_names(options.input_names), split_names(options.output_names)
        dtypes = _dtypes(options.placeholder_type_enum)
        optimized = graph_util.optimize_for_inference(read_graph_def(options.input), *ends, dtypes)
        write_message(optimized, options.output, as_text=not options.frozen_graph)


@export("python.tools.strip_unused.main")
def strip_unused_main() -> None:
    """Runs strip_unused's command line."""
    parser = _Parser("strip_unused", description="Keeps the nodes between some inputs and outputs.")
    parser.add_argument("--input_graph", required=True, help="a GraphDef file")
    parser.add_argument("--output_graph", required=True, help="the file to write")
    parser.add_argument("--input_node_names", default="", help="the nodes that become placeholders")
    parser.add_argument("--output_node_names", required=True, help="the nodes to keep, separated by commas")
    parser.add_dtypes()
    parser.add_switch("--input_binary", False, _DETECTED)
    parser.add_switch("--output_binary", True, "write binary rather than text")
    with parser.options() as options:
        ends = split_names(options.input_node_names), split_names(options.output_node_names)
        dtypes = _dtypes(options.placeholder_type_enum)
        stripped = graph_util.strip_unused(read_graph_def(options.input_graph), *ends, dtypes)
        write_message(stripped, options.output_graph, as_text=not options.output_binary)


def _print_option(setting: str) -> tuple[str, Any]:
    name, _, value = setting.partition("=")
    usual = dict(np.get_printoptions()).get(name)
    if not isinstance(usual, (int, str)):
        raise argparse.ArgumentTypeError(f"{name!r} is not one of NumPy's print options")
    return name, _truth(value) if isinstance(usual, bool) else type(usual)(value)


@export("python.tools.inspect_checkpoint.main")
def inspect_checkpoint_main() -> None:
    """Runs inspect_checkpoint's command line."""
    parser = _Parser("inspect_checkpoint", description="Prints the tensors of a checkpoint.")
    parser.add_argument("--file_name", required=True, help="the checkpoint's prefix")
    parser.add_argument("--tensor_name", help="print this tensor")
    parser.add_switch("--all_tensors", False, "print every tensor")
    parser.add_switch("--all_tensor_names", False, "print only the names")
    parser.add_argument("--count_exclude_pattern", default="", help="keys to leave out of the count")
    parser.add_argument("--printoptions", nargs="*", type=_print_option, default=[], help="NumPy's, as NAME=VALUE")
    with parser.options() as options:
        np.set_printoptions(**dict(vars(options).pop("printoptions")))
        print_tensors_in_checkpoint_file(**vars(options))
