"""Which op types are numeric, and which of them a program ran."""

from op_calls import Argument, Schema

import graphmill.v1 as tf
from graphmill import _core

NOT_NUMBERS = {dtype.as_datatype_enum for dtype in (tf.string, tf.resource, tf.variant)}
# What only these use need not be computed.
READS_NO_ELEMENTS = {"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"}


def is_variable(schema, argument):
    """Ops on all other resources, such as queues, are stateful."""
    return argument.is_ref or (argument.dtype == tf.resource.as_datatype_enum and not schema.is_stateful)


def is_numeric(op):
    """Whether an op has a result, and its schema lets all its inputs and outputs be numbers or booleans.

    An input may also be a variable, which then counts as a result.
    """
    schema = Schema(op)
    outputs = [Argument(*argument) for argument in _core.op_schema(op)[1]]

    def may_be_numbers(argument):
        type_attr = argument.type_attr or argument.type_list_attr
        dtypes = schema.attrs[type_attr].dtypes if type_attr else [argument.dtype]
        return not dtypes or not set(dtypes) <= NOT_NUMBERS

    def is_resource_variable(argument):
        return is_variable(schema, argument) and not argument.is_ref

    return (
        bool(outputs or any(map(is_resource_variable, schema.inputs)))
        and all(may_be_numbers(argument) or is_resource_variable(argument) for argument in schema.inputs)
        and all(map(may_be_numbers, outputs))
    )


def numeric_op_types():
    return sorted(filter(is_numeric, _core.op_types()))


def nodes_behind(program):
    """The nodes whose results or effects the fetches use."""
    graph = program.graph._core
    found, pending = set(), [tensor.op._id for tensor in program.fetches]
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending += graph.control_inputs(node)
            if graph.type(node) not in READS_NO_ELEMENTS:
                pending += [key >> 32 for key in graph.inputs(node)]
    return found


def op_types_sure_to_run(program, nodes):
    """A branch or a loop's body may not run, so what stands in one does not count."""
    graph = program.graph._core
    return {graph.type(node) for node in nodes if graph.context(node) is None}
