"""Checks that TensorFlow knows every op as graphmill exports it, and that graphmill takes each of its attributes.

Usage: op_signatures.py (write | read) FILE. graphmill writes its ops' signatures, and the reference reads them.
"""

import sys

import tensorflow as tf
from tensorflow.core.framework.op_def_pb2 import OpList
from tensorflow.python.framework import op_def_registry

# These came after TensorFlow 1.14. No function that it has builds one.
LATER_OPS = {
    "Einsum",
    "NonMaxSuppressionV5",
    "ParseExampleV2",
    "MapAndBatchDatasetV2",
    "Ndtri",
    "StringNGrams",
    "UnsortedSegmentJoin",
}
# They save an iterator in a way that TensorFlow has no ops for.
OWN_OPS = {"IteratorPosition", "SeekIterator"}
# Only imported nodes have these, and an export leaves them out.
LATER_ATTRS = {("ModelDataset", "algorithm")}


def write(path):
    ops = OpList(op=op_def_registry.get_registered_ops().values())
    with open(path, "wb") as file:
        file.write(ops.SerializeToString())
    return 0


def arguments(args):
    return [(arg.name, arg.type, arg.type_attr, arg.number_attr, arg.type_list_attr) for arg in args]


def input_types(op, reference):
    """An attribute for which the reference allows one dtype counts as that dtype."""
    allowed = {attr.name: attr.allowed_values.list.type for attr in reference.attr}
    return [
        (allowed[attr][0], "", *lists) if len(allowed.get(attr, ())) == 1 else (dtype, attr, *lists)
        for _, dtype, attr, *lists in arguments(op.input_arg)
    ]


def value_of(attr):
    return tf.make_ndarray(attr.tensor).tolist() if attr.HasField("tensor") else attr


def differences(ours, theirs):
    if input_types(ours, theirs) != input_types(theirs, theirs):
        yield "has the inputs", arguments(ours.input_arg), "instead of", arguments(theirs.input_arg)
    # A function names the outputs that it uses.
    if arguments(ours.output_arg) != arguments(theirs.output_arg):
        yield "has the outputs", arguments(ours.output_arg), "instead of", arguments(theirs.output_arg)
    our_attrs = {attr.name: attr for attr in ours.attr}
    for attr in theirs.attr:
        own = our_attrs.pop(attr.name, None)
        if own is None:
            yield "lacks the attribute", attr.name
        elif own.type != attr.type:
            yield "has", attr.name, "as", own.type, "instead of", attr.type
        elif attr.HasField("default_value") and value_of(own.default_value) != value_of(attr.default_value):
            yield "has for", attr.name, "the default", own.default_value, "instead of", attr.default_value
    for name in our_attrs:
        if (ours.name, name) not in LATER_ATTRS:
            yield "has the unknown attribute", name


def read(path):
    from tensorflow.python import pywrap_tensorflow as engine

    tf.contrib.rnn  # noqa: B018 - loading it registers its ops.
    known = {op.name: op for op in OpList.FromString(engine.TF_GetBuffer(engine.TF_GetAllOpList())).op}
    with open(path, "rb") as file:
        ops = [op for op in OpList.FromString(file.read()).op if op.name not in LATER_OPS | OWN_OPS]
    ops = [op for op in ops if not op.name.startswith("Horovod")]  # TensorFlow has them only from a library.
    # graphmill builds a dataset op under its "Experimental" name, and imports it under the later one too.
    problems = [(op.name, "is unknown") for op in ops if not {op.name, "Experimental" + op.name} & set(known)]
    problems += [(op.name, *found) for op in ops if op.name in known for found in differences(op, known[op.name])]
    for problem in problems:
        print("FAILED ", *" ".join(map(str, problem)).split())
    print(len(ops), "ops compared")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit({"write": write, "read": read}[sys.argv[1]](sys.argv[2]))
