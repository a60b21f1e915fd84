"""Small graph files: a few with control flow and functions, and a node of each op that the op tests' rows make."""

import collections
import contextlib
import sys
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[2] / folder) for folder in ("fuzz", "python", "conformance")]

from valid_calls import rows

import graphmill.v1 as tf
from op_samples import draw

NODES_PER_OP = 2
LONGEST_CONSTANT = 200


def placeholder(name):
    return tf.placeholder(tf.float32, [], name)


def branch(x):
    return tf.cond(x > 0, lambda: x * x, lambda: -x)


def loop(x):
    return tf.while_loop(lambda h: h < x, lambda h: h * x, [x])


def nest(x):
    return tf.while_loop(lambda h: h < x, lambda h: loop(branch(h)), [x])


def variables(x):
    updates = [tf.Variable(1.0, use_resource=use_resource).assign_add(x) for use_resource in (False, True)]
    return tf.cond(x > 0, lambda: updates[0], lambda: updates[1] + 1)


def dataset(x):
    scale = tf.Variable(1.0, use_resource=True)
    return tf.data.Dataset.from_tensors(x).map(lambda row: row * scale).make_initializable_iterator().get_next()


def function(name, build):
    """Takes a float32 scalar."""
    with tf.Graph().as_default() as graph:
        result = build(placeholder("x"))
    signature = {"name": name, "input_arg": [{"name": "x", "type": tf.float32.as_datatype_enum}]}
    signature["output_arg"] = [{"name": "result", "type": result.dtype.as_datatype_enum}]
    return {"signature": signature, "node_def": graph.as_graph_def().node[1:], "ret": {"result": result.name}}


def calls():
    def call(op, inputs, gradients=(), **attrs):
        with tf.Graph().as_default() as graph:
            placeholder("x"), tf.constant(1, name="index")
        graph_def = graph.as_graph_def()
        node = graph_def.node.add(name="call", op=op, input=inputs)
        functions = {op: tf.square} if op == "own" else {}
        for attr, build in attrs.items():
            functions[attr] = build
            node.attr[attr].func.name = attr
        if op == "Case":
            node.attr["branches"].list.func.extend(node.attr[attr].func for attr in attrs)
        graph_def.library.function.extend(
            tf.core.framework.function_pb2.FunctionDef(**function(*each)) for each in functions.items()
        )
        for name, gradient in gradients:
            graph_def.library.gradient.add(function_name=name, gradient_func=gradient)
        return graph_def

    yield call("own", ["x"])
    yield call("PartitionedCall", ["x"], [("f", "g")], f=tf.floor, g=tf.identity)
    yield call("StatefulPartitionedCall", ["x"], f=lambda x: tf.Variable(x, use_resource=True).assign(x))
    yield call("If", ["x", "x"], then_branch=tf.square, else_branch=branch)
    yield call("Case", ["index", "x"], first=tf.square, second=loop)
    yield call("While", ["x"], cond=lambda x: x < 9, body=branch)
    yield call("Unknown", ["x"], f=tf.square)
    for build in (tf.square, branch, loop, nest):
        yield call("SymbolicGradient", ["x", "x"], f=build)


def cut_out(op):
    """The op alone, with its variables and small constants, and placeholders for its other inputs."""
    graph_def = tf.GraphDef()
    for number, tensor in enumerate(op.inputs):
        source = tensor.op.node_def
        if source.op not in ("Const", "VariableV2", "VarHandleOp") or source.ByteSize() > LONGEST_CONSTANT:
            attrs = {"dtype": {"type": tensor.dtype.as_datatype_enum}, "shape": {"shape": tensor.shape.as_proto()}}
            source = tf.NodeDef(op="Placeholder", attr=attrs)
        graph_def.node.add(name=f"x{number}", op=source.op, attr=source.attr)
    graph_def.node.add(name="y", op=op.type, input=[node.name for node in graph_def.node], attr=op.node_def.attr)
    return graph_def


def single_ops():
    counts = collections.Counter()
    for case in rows():
        for sample in case.samples[:1]:
            with tf.Graph().as_default() as graph:
                arrays = draw(sample, case.numpy_dtypes[0], seed=0)
                inputs = [tf.constant(array) for array in arrays]
                inputs = [tf.identity(x) if x.dtype.is_floating else x for x in inputs]
                outputs = tf.nest.flatten(case.function(*inputs))
                if case.gradient_dtypes:
                    with contextlib.suppress(LookupError, TypeError):
                        tf.gradients([y for y in outputs if y.dtype.is_floating], inputs)
            for op in graph.get_operations():
                counts[op.type] += 1
                if counts[op.type] <= NODES_PER_OP:
                    yield cut_out(op)


def graph_seeds():
    for build in (branch, loop, nest, variables, dataset):
        with tf.Graph().as_default() as graph:
            build(placeholder("x"))
            yield b"\0" + graph.as_graph_def().SerializeToString()
            yield b"\0" + graph.as_graph_def(add_shapes=True).SerializeToString()
            yield b"\1" + tf.train.export_meta_graph(collection_list=["variables"]).SerializeToString()
    with tf.Graph().as_default() as graph:
        tf.square(placeholder("x"))
        yield from (b"\0" + str(graph.as_graph_def()).encode(), b"\1" + str(tf.train.export_meta_graph()).encode())
    for graph_def in (*calls(), *single_ops()):
        yield b"\0" + graph_def.SerializeToString()
