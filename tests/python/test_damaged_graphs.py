"""Graph files that parse but make no sense. `make fuzz-parsers` looks for more."""

import pytest

import graphmill.v1 as tf
from graphmill.v1._protos import messages

FLOAT, INT = ({"type": dtype.as_datatype_enum} for dtype in (tf.float32, tf.int32))


def node(name, op, *inputs, **attrs):
    return {
        "name": name,
        "op": op,
        "input": inputs,
        "attr": {key: tf.AttrValue(**value) for key, value in attrs.items()},
    }


def placeholder(name, dtype=FLOAT, extents=None):
    shape = tf.TensorShape(extents).as_proto()
    return node(name, "Placeholder", dtype=dtype, shape={"shape": shape})


def enter(name, source, is_constant=False):
    return node(name, "Enter", source, frame_name={"s": b"loop"}, is_constant={"b": is_constant})


def function(name, result, *nodes):
    signature = {"name": name, "input_arg": [{"name": "x", **FLOAT}], "output_arg": [{"name": "y", **FLOAT}]}
    return {"signature": signature, "node_def": nodes, "ret": {"y": result}}


def named(name):
    return {"func": {"name": name}}


def graph_of(*nodes, functions=()):
    return messages.GraphDef(node=[placeholder("x"), *nodes], library={"function": functions})


def gradient_of(result, *nodes):
    call = node("y", "SymbolicGradient", "x", "x", f=named("f"))
    return graph_of(call, functions=[function("f", result, *nodes)])


NOTHING = function("f", "x")
FORK = [node("less", "Less", "x", "x"), node("fork", "Switch", "less", "less")]
CONDITION = [node("less", "Less", "merge", "merge"), node("go", "LoopCond", "less")]
HUGE = {"i": 2**63 - 1}

CASES = {
    "lengths that overflow": (
        graph_of(node("y", "ParseSingleSequenceExample", "x", Ncontext_dense=HUGE, Nfeature_list_dense=HUGE)),
        "a list holds from 0 to",
    ),
    "a function named like control flow": (
        graph_of(
            enter("in", "x"),
            node("merge", "Merge", "in", "next"),
            node("next", "NextIteration", "in"),
            functions=[function("Merge", "x")],
        ),
        "cannot be named 'Merge'",
    ),
    "a lacking op without its input": (
        graph_of(node("read", "ReadVariableOp", dtype={"placeholder": "T"}), node("y", "Neg", "read", T=INT)),
        "needs 1 inputs",
    ),
    "a call in a loop without variables": (
        graph_of(enter("in", "x", True), node("y", "f", "in"), functions=[function("f", "x", node("n", "NoOp"))]),
        "no variable",
    ),
    "a condition from within a branch": (
        graph_of(
            node("y", "While", "x", cond=named("go"), body=named("f")),
            functions=[NOTHING, function("go", "fork:1", *FORK)],
        ),
        "made inside a branch",
    ),
    "the gradient of a loop that is only left": (
        gradient_of("out", enter("in", "x"), node("out", "Exit", "in")),
        "has a gradient only if",
    ),
    "the gradient of a loop without a back edge": (
        gradient_of(
            "out",
            enter("in", "x"),
            node("merge", "Merge", "in"),
            *CONDITION,
            node("fork", "Switch", "merge", "go"),
            node("out", "Exit", "fork"),
        ),
        "has a gradient only if",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_and_leaves_no_node(name):
    graph_def, cause = CASES[name]
    with pytest.raises(ValueError, match=cause):
        tf.import_graph_def(graph_def)
    assert tf.get_default_graph().version == 0


def test_a_file_cannot_forge_the_notes_of_the_engine():
    tf.import_graph_def(graph_of(node("y", "Neg", "x", _graphmill_lacks={"s": b"for now"})), name="")
    assert tf.Session().run("y:0", {"x:0": 2}) == -2
