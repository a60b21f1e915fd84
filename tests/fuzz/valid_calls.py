"""Collects calls that work from the op tests' rows and from conformance programs, gradients' inner ops included."""

import contextlib
import io
import runpy
import sys
from pathlib import Path
from unittest import mock

from op_calls import MOST_ELEMENTS, Call, Data, Schema

import graphmill
import graphmill.v1 as tf
from graphmill.v1._framework.attrs import AttrKind
from op_case import unoptimised_session
from op_samples import as_array, draw

TESTS = Path(__file__).parents[1]
AREAS = ["array", "image", "io", "math", "media", "random", "sparse", "stored_ops", "text", "train", "variables"]
VARIABLES = {"VariableV2": "reference", "VarHandleOp": "resource"}


def rows():
    for path in sorted(TESTS.glob("python/ops/test_*.py")):
        for test in runpy.run_path(str(path)).values():
            if getattr(test, "__name__", "") == "test_row":
                yield from {id(row.values[1]): row.values[1] for row in test.pytestmark[0].args[1]}.values()


def ancestors(fetches):
    elements = tf.nest.flatten(fetches, expand_composites=True)
    pending = [getattr(each, "op", each) for each in elements if isinstance(each, (tf.Tensor, tf.Operation))]
    found = set()
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending += [x.op for x in node.inputs] + node.control_inputs
    return sorted(found, key=lambda node: node._id)


def readable(tensor):
    if tensor.op.type == "VarHandleOp":
        return tf.raw_ops.ReadVariableOp(resource=tensor, dtype=tensor.op.get_attr("dtype"))
    return tensor


def may_name_a_file_elsewhere(call, is_stateful):
    texts = [text for items in call.inputs for data in items if data.dtype == "string" for text in data.array.flat]
    return any(text.startswith((b"/", b"..")) or (is_stateful and b"/" in text) for text in texts)


def call_of(node, run):
    schema, tensors = Schema(node.type), [readable(x) for x in node.inputs]
    remaining = iter(zip(node.inputs, tensors, run(tensors)))

    def next_data(arg):
        given, tensor, value = next(remaining)
        carrier = VARIABLES.get(given.op.type) if arg.is_ref or given is not tensor else "constant"
        array = as_array(value)
        return Data(tensor.dtype.base_dtype.name, array[array.dtype.names[0]] if array.dtype.names else array, carrier)

    def count(arg):
        if arg.type_list_attr:
            return len(node.get_attr(arg.type_list_attr))
        return node.get_attr(arg.number_attr) if arg.number_attr else 1

    inputs = [[next_data(arg) for _ in range(count(arg))] for arg in schema.inputs]
    attrs = {attr.name: node.graph._core.attr(node._id, attr.name) for attr in schema.free_attrs}
    is_plain = all(kind not in (AttrKind.TENSOR, AttrKind.FUNC) for kind, _, _ in attrs.values())
    is_plain &= all(data.carrier and data.array.size <= MOST_ELEMENTS for items in inputs for data in items)
    call = Call(node.type, inputs, {name: list(value) if many else value for name, (_, many, value) in attrs.items()})
    return call if is_plain and not may_name_a_file_elsewhere(call, schema.is_stateful) else None


class Collector:
    def __init__(self, ops, calls_per_op):
        self.calls = {op: [] for op in ops}
        self.calls_per_op = calls_per_op

    def collect(self, fetches, run):
        """Notes the calls behind the fetches whose inputs can be computed again without an effect."""
        repeatable = set()
        for node in ancestors(fetches):
            if node._control_flow_context is not None or not all(x.op in repeatable for x in node.inputs):
                continue
            if node.type in VARIABLES or not Schema(node.type).is_stateful:
                repeatable.add(node)
            if node.type in self.calls and len(self.calls[node.type]) < self.calls_per_op:
                with (
                    node.graph.as_default(),
                    contextlib.suppress(tf.errors.OpError, ValueError, TypeError, RuntimeError),
                ):
                    if not any(readable(x).dtype in (tf.resource, tf.variant) for x in node.inputs):
                        self.calls[node.type] += filter(None, [call_of(node, run)])

    def from_rows(self, samples_per_row):
        for case in rows():
            for sample in case.samples[:samples_per_row]:
                with tf.Graph().as_default(), unoptimised_session() as session:
                    inputs = [tf.constant(array) for array in draw(sample, case.numpy_dtypes[0], seed=0)]
                    outputs = tf.nest.flatten(case.function(*inputs))
                    if case.gradient_dtypes:
                        with contextlib.suppress(LookupError, TypeError):
                            outputs += tf.gradients([y for y in outputs if y.dtype.is_floating], inputs)
                    self.collect(outputs, session.run)

    def from_programs(self):
        """They write their files into the current folder."""
        plain_run = tf.Session.run

        def run(session, fetches, feed_dict=None, *arguments, **options):
            results = plain_run(session, fetches, feed_dict, *arguments, **options)
            self.collect(fetches, lambda tensors: plain_run(session, tensors, feed_dict))
            return results

        graphmill.install()
        for path in (path for area in AREAS for path in sorted(TESTS.glob(f"conformance/programs/{area}/[!_]*.py"))):
            with contextlib.ExitStack() as stack:
                stack.enter_context(mock.patch.object(tf.Session, "run", run))
                stack.enter_context(mock.patch("sys.argv", [str(path)]))
                stack.enter_context(mock.patch("sys.path", [str(path.parent), *sys.path]))
                stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
                stack.enter_context(contextlib.suppress(SystemExit))
                tf.reset_default_graph()
                runpy.run_path(str(path), run_name="__main__")
