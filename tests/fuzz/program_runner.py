"""Runs a program that is written as lines of Python. This file also runs on Python 3.6 with TensorFlow 1.14.

As a script it serves that reference: it reads a program from each line of its input, and answers with a line.
"""

import base64
import io
import json
import sys

import numpy as np


def elements(dtype, shape, seed):
    """Small multiples of a quarter, whose sums and products are exact in any order."""
    whole = np.random.RandomState(seed).randint(-4, 5, [2, *shape])
    if dtype == "string":
        return np.asarray(whole[0]).astype("S").astype(object)
    kinds = {"f": whole[0] / 4, "c": (whole[0] + 1j * whole[1]) / 4, "b": whole[0] > 0, "u": abs(whole[0])}
    return np.asarray(kinds.get(np.dtype(dtype).kind, whole[0]), dtype)


class Program:
    """A graph under construction. Its lines know it as `p`."""

    def __init__(self, tf):
        self.tf = tf
        self.graph = tf.Graph()
        self.names = {"tf": tf, "np": np, "p": self}
        self.feeds = {}
        self.initializers = []
        self.last_access = []
        self.fetches = []
        self.tolerances = []

    def execute(self, text):
        with self.graph.as_default():
            exec(text, self.names)

    def constant(self, dtype, shape, seed):
        return self.tf.constant(elements(dtype, shape, seed), dtype, shape)

    def fed(self, dtype, shape, seed, declared):
        tensor = self.tf.placeholder(dtype, declared)
        self.feeds[tensor] = elements(dtype, shape, seed)
        return tensor

    def given(self, value):
        """Integers that are known only in the run."""
        # TensorFlow would give the control inputs to the placeholder alone, and a feed cuts them.
        with self.tf.control_dependencies(None):
            tensor = self.tf.placeholder("int32", np.shape(value))
        self.feeds[tensor] = np.asarray(value, "int32")
        return tensor

    def indices(self, extent, count, seed):
        return self.given(np.random.RandomState(seed).randint(0, extent, count))

    def variable(self, dtype, shape, seed, use_resource):
        variable = self.tf.Variable(self.constant(dtype, shape, seed), use_resource=use_resource)
        self.initializers.append(variable.initializer)
        return variable

    def read(self, variable, after=lambda: None):
        """Reads a variable after an optional write. Each access waits for the last, so TensorFlow does not race."""
        with self.tf.control_dependencies(self.last_access):
            write = after()
            with self.tf.control_dependencies([] if write is None else [self.tf.group(write)]):
                value = variable.read_value()
                if self.tf.__name__ == "tensorflow":  # There a read can share the buffer, and change later.
                    value = self.tf.maximum(value, value)
        self.last_access = [value]
        return value

    def loop(self, count, body, *state):
        """Returns the first of the values that `body(i, *state)` has advanced `count` times."""

        def advance(i, *values):
            return [i + 1, *body(i, *values)]

        open_shapes = [self.tf.TensorShape(None if x.shape.ndims is None else [None] * x.shape.ndims) for x in state]
        invariants = [self.tf.TensorShape([]), *open_shapes]
        return self.tf.while_loop(lambda i, *_: i < count, advance, [0, *state], invariants)[1]

    def gradient(self, y, x, weights=None):
        return self.tf.convert_to_tensor(self.tf.gradients(y, x, weights)[0])

    def fetch(self, tensor, tolerance):
        self.fetches.append(tensor)
        self.tolerances.append(tolerance)

    def session(self, optimize=False, threads=1):
        config = self.tf.ConfigProto(intra_op_parallelism_threads=threads)
        if not optimize:
            config.graph_options.optimizer_options.opt_level = self.tf.OptimizerOptions.L0
            config.graph_options.rewrite_options.disable_meta_optimizer = True
        return self.tf.Session(graph=self.graph, config=config)

    def run(self, session):
        session.run(self.initializers)
        values = session.run(self.fetches, self.feeds)
        return [np.asarray(value, "S" if x.dtype == "string" else None) for x, value in zip(self.fetches, values)]


def encode(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return base64.b64encode(stream.getvalue()).decode()


def decode(text):
    return np.load(io.BytesIO(base64.b64decode(text)))


def serve():
    import tensorflow as tf

    tf.logging.set_verbosity(tf.logging.ERROR)
    for line in sys.stdin:
        program = Program(tf)
        try:
            program.execute(json.loads(line))
            with program.session() as session:
                answer = [encode(array) for array in program.run(session)]
        except Exception:
            answer = None
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    serve()
