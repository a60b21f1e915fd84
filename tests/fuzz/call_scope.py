"""Runs a call that is written as a line of Python, and says whether it ended as it may."""

import ctypes
import math
import re

import numpy as np
from op_calls import ELEMENT, Schema

import graphmill.v1 as tf
from graphmill.v1._framework.apply import apply_op

REFUSALS = (tf.errors.OpError, ValueError, TypeError, MemoryError)
WAIT_MS = 30
MAY_BLOCK = re.compile(r"queue\(|Stage|Unstage|Peek")
# As in TensorFlow, these take a stated shape on trust, like set_shape.
TRUSTS_SHAPES = re.compile("LoopCond|TensorArrayConcat|TensorList")
M_PERTURB = -6  # glibc then fills new and freed memory with a byte of our choice.


class FaultError(Exception):
    pass


def as_array(dtype, shape, elements):
    return np.array(elements, tf.as_dtype(dtype).as_numpy_dtype).reshape(shape)


class Scope:
    """Its public methods are the names that a line may use."""

    def __init__(self):
        self._feeds = {}
        self._preparations = []

    def op(self, op, /, **arguments):
        inputs = [arguments.pop(arg.name) for arg in Schema(op).inputs]
        return apply_op(op, *inputs, **arguments)

    def constant(self, dtype, shape, elements):
        return tf.constant(as_array(dtype, shape, elements), dtype)

    def fed(self, dtype, shape, elements):
        tensor = tf.placeholder(dtype)
        self._feeds[tensor] = as_array(dtype, shape, elements)
        return tensor

    def declared(self, dtype, shape, elements):
        tensor = self.fed(dtype, shape, elements)
        tensor.set_shape(shape)
        return tensor

    def reference(self, dtype, shape, elements):
        variable = apply_op("VariableV2", shape=tf.TensorShape(None), dtype=dtype)
        self._preparations.append(tf.assign(variable, self.fed(dtype, shape, elements), validate_shape=False).op)
        return variable

    def resource(self, dtype, shape, elements):
        variable = tf.Variable(self.constant(dtype, shape, elements), use_resource=True)
        self._preparations.append(variable.initializer)
        return variable.handle

    def tensor_array(self):
        array = tf.TensorArray(tf.float32, 2, dynamic_size=True, clear_after_read=False).unstack(tf.ones([2, 2]))
        with tf.control_dependencies([array.flow]):
            return tf.identity(array.handle)

    def old_tensor_array(self):
        handle = apply_op("TensorArrayV2", 2, dtype=tf.float32, dynamic_size=True, clear_after_read=False)
        with tf.control_dependencies([apply_op("TensorArrayUnpack", handle, tf.ones([2, 2]), 0.0)]):
            return tf.identity(handle)

    def tensor_list(self):
        return apply_op("TensorListFromTensor", tf.ones([2, 2]), [2])

    def stack(self):
        handle = apply_op("StackV2", 4, elem_type=tf.float32)
        with tf.control_dependencies([apply_op("StackPushV2", handle, 1.0)]):
            return tf.identity(handle)

    def queue(self, dtype):
        queue = tf.FIFOQueue(4, dtype, [[]])
        self._preparations.append(queue.enqueue_many(tf.zeros([2], dtype)))
        return queue.queue_ref

    def reader(self):
        return tf.TextLineReader().reader_ref

    def table(self, key):
        return apply_op("MutableHashTableV2", key_dtype=key, value_dtype=tf.float32)

    def dataset(self):
        return tf.data.Dataset.range(3)._variant_tensor

    def iterator(self):
        iterator = tf.data.Dataset.range(3).make_initializable_iterator()
        self._preparations.append(iterator.initializer)
        return iterator._iterator_resource

    def function(self, arguments, result):
        rows = tf.data.Dataset.from_tensors((np.int64(0),) * arguments)
        node = rows.map(lambda first, *_: tf.cast(first, result))._variant_tensor.op
        return node.graph._core.attr(node._id, "f")[2]

    def _build(self, line):
        names = {name: getattr(self, name) for name in dir(self) if not name.startswith("_")}
        names.update(nan=math.nan, inf=math.inf, nanj=complex(0, math.nan), infj=complex(0, math.inf), tf=tf)
        return tf.nest.flatten(eval(line, names))


def _fetches_for(output):
    """A handle has no value to fetch, and a dataset does nothing until its elements are asked for."""
    if isinstance(output, tf.Operation):
        return [output]
    if output.dtype == tf.variant and "Dataset" in output.op.type:
        return [
            output.op,
            apply_op("DatasetToSingleElement", apply_op("TakeDataset", output, np.int64(1), **ELEMENT), **ELEMENT),
        ]
    return [output.op if output.dtype.base_dtype in (tf.resource, tf.variant) else output]


def _gradients(outputs):
    ys = [y for y in outputs if isinstance(y, tf.Tensor) and y.dtype.is_floating]
    try:
        gradients = tf.gradients(ys, [x for x in ys[0].op.inputs if x.dtype.is_floating]) if ys else []
    except LookupError:
        return []
    return [gradient for gradient in gradients if gradient is not None]


def _run(line, with_gradients, filler):
    getattr(ctypes.CDLL(None), "mallopt", lambda *_: None)(M_PERTURB, filler)
    config = tf.ConfigProto(operation_timeout_in_ms=WAIT_MS if MAY_BLOCK.search(line) else 0)
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        scope = Scope()
        outputs = scope._build(line)
        fetches = [fetch for output in outputs for fetch in _fetches_for(output)]
        session.run(scope._preparations, scope._feeds)
        values = session.run(fetches, scope._feeds)
        for fetch, value in zip(fetches, values):
            if (
                isinstance(fetch, tf.Tensor)
                and not TRUSTS_SHAPES.search(line)
                and not fetch.shape.is_compatible_with(np.shape(value))
            ):
                raise FaultError(f"its static shape is {fetch.shape}, but its value has {np.shape(value)}")
        if with_gradients:
            values += session.run(_gradients(outputs), scope._feeds)
        is_random = any(Schema(getattr(output, "op", output).type).is_stateful for output in outputs)
        arrays = [] if is_random else map(np.asarray, tf.nest.flatten(values))
        return [array.tolist() if array.dtype == object and array.size else array.tobytes() for array in arrays]


def attempt(line, with_gradients=False):
    """Returns None if the call works, and the exception if it is refused. Raises FaultError for any other end."""
    try:
        if _run(line, with_gradients, filler=0x55) != _run(line, with_gradients, filler=0xA7):
            raise FaultError("its result depends on what memory held before")
    except tf.errors.InternalError as error:
        raise FaultError(f"InternalError: {error.message.splitlines()[0]}") from error
    except REFUSALS as error:
        return error
    except FaultError:
        raise
    except Exception as error:
        raise FaultError(repr(error)) from error
    finally:
        getattr(ctypes.CDLL(None), "mallopt", lambda *_: None)(M_PERTURB, 0)
    return None
