"""Serves programs on TensorFlow 1.14 and Python 3.6.

Its first line says what TensorFlow can run. Then it reads a program from each line of its input, and answers with a
line: the results, or why there are none.
"""

import base64
import functools
import io
import json
import os
import resource
import signal
import sys
import types

import numpy as np
import tensorflow as tf
from program_runner import Program
from tensorflow.python.framework import kernels, op_def_library, op_def_registry, ops
from tensorflow.python.util import tf_stack

PATIENCE_SECONDS = 5  # Of computing.


def current_ops():
    for module in (tf.contrib.image, tf.contrib.rnn, tf.contrib.seq2seq):  # Loading them registers their ops.
        dir(module)
    return {name: op for name, op in op_def_registry.get_registered_ops().items() if not op.HasField("deprecation")}


def defaults_of(op_def):
    inferred = {name for arg in op_def.input_arg for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)}
    defaults = {}
    for attr in op_def.attr:
        if attr.HasField("default_value") and attr.name not in inferred:
            kind = attr.default_value.WhichOneof("value")
            value = getattr(attr.default_value, kind)
            defaults[attr.name] = [x for _, items in value.ListFields() for x in items] if kind == "list" else value
    return defaults


def functions_of(op_defs):
    """As tf.raw_ops, which lacks the ops of tf.contrib."""
    library = op_def_library.OpDefLibrary()
    for op_def in op_defs.values():
        library.add_op(op_def)
    functions = {name: functools.partial(library.apply_op, name, **defaults_of(op)) for name, op in op_defs.items()}
    return types.SimpleNamespace(**functions)


def abilities_of(op_defs):
    gradients = set(ops._gradient_registry.list())
    abilities = {name: {"has_gradient": name in gradients, "kernels": []} for name in op_defs}
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type == "CPU" and not kernel.label and kernel.op in abilities:
            limits = [*op_defs[kernel.op].attr, *kernel.constraint]
            dtypes = [[each.name, list(each.allowed_values.list.type)] for each in limits]
            abilities[kernel.op]["kernels"].append([[name, allowed] for name, allowed in dtypes if allowed])
    return abilities


def encode(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return base64.b64encode(stream.getvalue()).decode()


def answer(text, raw_ops):
    program = Program(tf, raw_ops)
    try:
        program.execute(text)
        with program.session() as session:
            return [encode(array) for array in program.run(session)]
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def main():
    tf.logging.set_verbosity(tf.logging.ERROR)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    op_defs = current_ops()
    raw_ops = functions_of(op_defs)
    print(json.dumps(abilities_of(op_defs)), flush=True)
    tf_stack.extract_stack = list  # It is much of the cost of making an op.
    while os.fork():  # Some programs kill TensorFlow, and a fork is quicker than a new import.
        if os.wait()[1] == 0:
            return
        print(json.dumps("It died or hung."), flush=True)
    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, PATIENCE_SECONDS)
        print(json.dumps(answer(json.loads(line), raw_ops)), flush=True)


if __name__ == "__main__":
    main()
