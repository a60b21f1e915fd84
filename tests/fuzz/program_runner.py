"""Runs a program that is written as lines of Python. This file also runs on Python 3.6 with TensorFlow 1.14."""

import functools
import math

import numpy as np

MOST_ELEMENTS = 400_000
SEEDS = 100
WHOLE_NUMBERS = np.random.RandomState(0).randint(-4, 5, [2, MOST_ELEMENTS + 67 * SEEDS]).astype(np.int8)
SPECIAL_NUMBERS = np.array([math.nan, math.inf, -math.inf, -0.0, -0.0, math.inf, -math.inf])


def numpy_dtype(dtype):
    """Quantized numbers are held as the integers that they are."""
    return np.dtype(object if dtype == "string" else dtype.lstrip("q"))


def elements(dtype, shape, seed):
    """Small multiples of a quarter, whose sums and products are exact in any order.

    A negative seed puts a few NaNs, infinities and negative zeros among floats.
    """
    size, kind = int(np.prod(shape)), numpy_dtype(dtype).kind
    whole, other = WHOLE_NUMBERS[:, 67 * abs(seed) :][:, :size]
    makers = {
        "O": lambda: whole.astype("S"),
        "f": lambda: whole / np.float32(4),
        "c": lambda: (whole + 1j * other) / 4,
        "b": lambda: whole > 0,
        "u": lambda: abs(whole),
        "i": lambda: whole,
    }
    array = makers[kind]().astype(numpy_dtype(dtype))
    if seed < 0 and kind == "f":
        places = np.flatnonzero(other == 0)
        places = places[:: len(places) // 4 + 1] if len(places) else np.arange(min(size, 1))
        array[places] = SPECIAL_NUMBERS[(places + seed) % len(SPECIAL_NUMBERS)]
    return array.reshape(shape)


def as_plain_array(value, tensor):
    array = np.asarray(value)
    if tensor.dtype.name == "string":
        return np.array(array.tolist(), "S").reshape(array.shape)
    return array[array.dtype.names[0]] if array.dtype.names else array


@functools.lru_cache(maxsize=8)
def configuration(tf, optimize, threads, gpus):
    config = tf.ConfigProto(intra_op_parallelism_threads=threads, inter_op_parallelism_threads=1)
    config.device_count["GPU"] = gpus
    if not optimize:
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
        config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config


class Program:
    """A graph under construction. Its lines know it as `p`."""

    def __init__(self, tf, raw_ops=None):
        self.tf = tf
        self.raw_ops = raw_ops or tf.raw_ops
        self.graph = tf.Graph()
        self.names = {"tf": tf, "np": np, "p": self}
        self.names.update(nan=math.nan, inf=math.inf, nanj=complex(0, math.nan), infj=complex(0, math.inf))
        self.feeds = {}
        self.constants = {}
        self.initializers = []
        self.last_access = []
        self.fetches = []
        self.demands = []  # For each fetch, its tolerance and whether the signs of its zeros count.

    def execute(self, text):
        with self.graph.as_default():
            exec(text, self.names)

    def constant(self, dtype, shape, content):
        """The content is a seed, or a list of the elements."""
        array = self._array(dtype, shape, content)
        tensor = self.tf.constant(array, dtype, shape)
        self.constants[tensor] = array
        return tensor

    def fed(self, dtype, shape, content, declared):
        # TensorFlow would give the control inputs to the placeholder alone, and a feed cuts them.
        with self.tf.control_dependencies(None):
            tensor = self.tf.placeholder(dtype, declared)
        self.feeds[tensor] = self._array(dtype, shape, content)
        return tensor

    def _array(self, dtype, shape, content):
        if isinstance(content, int):
            return elements(dtype, shape, content)
        return np.array(content, numpy_dtype(dtype)).reshape(shape)

    def given(self, value):
        """Integers that are known only in the run."""
        return self.fed("int32", np.shape(value), np.ravel(value), np.shape(value))

    def indices(self, extent, count, seed):
        if extent == 0 and count > 0:
            raise ValueError("An empty axis has no indices.")
        whole, other = WHOLE_NUMBERS[:, seed : seed + count].astype(int)
        return self.given((1009 * whole + 31 * other + seed * np.arange(count)) % max(extent, 1))

    def op(self, op_type, result, references=(), resources=(), **arguments):
        """Returns one result of any op, counting first its outputs and then the variables that it has changed.

        Each argument that is named in `references` or `resources` gets a variable of its own that holds the tensor.
        """
        ops, readers, assignments = self.raw_ops, [], []
        for name in references:
            value = arguments[name]
            variable = ops.VariableV2(shape=self.tf.TensorShape(None), dtype=value.dtype)
            arguments[name] = ops.Assign(ref=variable, value=value, validate_shape=False)
            readers.append(functools.partial(ops.Identity, input=arguments[name]))
        for name in resources:
            value = arguments[name]
            shared_name = self.graph.unique_name("resource")
            arguments[name] = ops.VarHandleOp(shape=value.shape, dtype=value.dtype, shared_name=shared_name)
            assignments.append(ops.AssignVariableOp(resource=arguments[name], value=value))
            readers.append(functools.partial(ops.ReadVariableOp, resource=arguments[name], dtype=value.dtype))
        with self.tf.control_dependencies(assignments):
            made = self.tf.nest.flatten(getattr(ops, op_type)(**arguments))
        outputs = [each for each in made if isinstance(each, self.tf.Tensor)]
        if result < len(outputs):
            return ops.Identity(input=outputs[result]) if references else outputs[result]
        with self.tf.control_dependencies(made):
            return readers[result - len(outputs)]()

    def variable(self, dtype, shape, seed, use_resource):
        variable = self.tf.Variable(self.constant(dtype, shape, seed), use_resource=use_resource)
        self.initializers.append(variable.initializer)
        return variable

    def read(self, variable, after=lambda: None):
        """Reads a variable after an optional write. Each access waits for the last, so TensorFlow does not race."""
        with self.tf.control_dependencies(self.last_access):
            write = after()
            with self.tf.control_dependencies([] if write is None else [self.tf.group(write)]):
                value = self._value_of(variable)
        self.last_access = [value]
        return value

    def _value_of(self, variable):
        """In TensorFlow a read can share the variable's buffer, and change later."""
        value = variable.read_value()
        return self.raw_ops.DeepCopy(x=value) if self.tf.__name__ == "tensorflow" else value

    def read_in_loop(self, variable, value):
        """Returns a variable's negation, once it has taken another value. That makes the loop's steps sequential."""
        with self.tf.control_dependencies([value]):
            negation = -variable.read_value()
        with self.tf.control_dependencies([negation]), self.tf.control_dependencies([variable.assign(value)]):
            return self.tf.identity(negation)

    def loop(self, count, body, *state):
        """Returns the first of the values that `body(i, *state)` has advanced `count` times."""

        def advance(i, *values):
            return [i + 1, *body(i, *values)]

        open_shapes = [self.tf.TensorShape(None if x.shape.ndims is None else [None] * x.shape.ndims) for x in state]
        invariants = [self.tf.TensorShape([]), *open_shapes]
        return self.tf.while_loop(lambda i, *_: i < count, advance, [0, *state], invariants)[1]

    def gradient(self, y, x, weights=None):
        return self.tf.convert_to_tensor(self.tf.gradients(y, x, weights)[0])

    def fetch(self, tensor, tolerance, zero_signs=False):
        self.fetches.append(tensor)
        self.demands.append((tolerance, zero_signs))

    def session(self, optimize=False, threads=1, gpus=0):
        return self.tf.Session(graph=self.graph, config=configuration(self.tf, optimize, threads, gpus))

    def run(self, session):
        if self.initializers:
            session.run(self.initializers)
        values = session.run(self.fetches, self.feeds)
        return [as_plain_array(value, tensor) for tensor, value in zip(self.fetches, values)]
