"""Guesses calls of an op from its schema, and spoils calls that work."""

import dataclasses
import math

import numpy as np
from op_calls import ELEMENT, MOST_ELEMENTS, Attribute, Call, Code, Data

import graphmill.v1 as tf
from graphmill.v1._framework.attrs import AttrKind

WILD_INTEGERS = (0, -1, -2, 1, 2, 3, 5, 64, -100, 2**16, 2**30, 2**31 - 1, -(2**31), 2**32, 2**62, 2**63 - 1, -(2**63))
WILD_FLOATS = (0.0, -1.0, 1.0, 0.5, 1e-30, 1e4, 1e10, -1e10, 3e38, math.nan, math.inf, -math.inf)
# Some ops take these for paths, so none may lead out of the current folder.
STRINGS = (b"", b"a", b"1", b"a b,c", b"\xff\x00", b"%s{}", b"(", b"*", b"NHWC", b"NCHW", b"UTF-8", b"2 0,1", b"ab->ba")
USUAL_DTYPES = ("float32", "float32", "int64", "int32", "string", "float64", "bool", "uint8", "complex64", "float16")
CARRIERS = ("constant", "fed", "declared")
# By a word in the op's type or the argument's name.
HANDLES = {
    "Dataset": "dataset()",
    "iterator": "iterator()",
    "Iterator": "iterator()",
    "reader": "reader()",
    "Reader": "queue('string')",
    "Queue": "queue('float32')",
    "Table": "table('int64')",
    "TensorArray": "tensor_array()",
    "TensorList": "tensor_list()",
    "Stack": "stack()",
}


class Mutator:
    def __init__(self, schema, random):
        self.schema = schema
        self.random = random

    def guess(self):
        """Returns a call with tame arguments, which tend to have one rank and one extent, since many ops want that."""
        self.rank, self.extent = self.random.randrange(5), self.random.choice((1, 2, 2, 3))
        attrs = {name: self.attr(attr) for name, attr in self.schema.attrs.items()}
        inputs = [
            [self.input(arg, dtype, attrs.get("T", attrs.get("dtype", "float32"))) for dtype in self.dtypes(arg, attrs)]
            for arg in self.schema.inputs
        ]
        free = [attr.name for attr in self.schema.free_attrs if attr.default is None or self.random.random() < 0.2]
        return Call(self.schema.op, inputs, {name: attrs[name] for name in free})

    def vary(self, call):
        """Guesses one input or attribute again."""
        self.rank = self.random.randrange(6)
        chosen = self.random.choice([*self.schema.free_attrs, *(item for items in call.inputs for item in items), None])
        if isinstance(chosen, Attribute):
            return dataclasses.replace(call, attrs={**call.attrs, chosen.name: self.attr(chosen)})
        return with_data(call, lambda data: self.data(data.dtype, data.carrier) if data is chosen else data)

    def dtypes(self, arg, attrs):
        if arg.type_list_attr:
            return attrs[arg.type_list_attr]
        dtype = attrs[arg.type_attr] if arg.type_attr else tf.as_dtype(arg.dtype).name
        return [dtype] * (attrs[arg.number_attr] if arg.number_attr else 1)

    def input(self, arg, dtype, variable_dtype):
        if (arg.name, dtype) == ("handle", "string") and "TensorArray" in self.schema.op:
            return Code("old_tensor_array()")
        if dtype in ("resource", "variant"):
            for word, handle in HANDLES.items():
                if word in arg.name or (word in self.schema.op and (word == "Dataset") <= (dtype == "variant")):
                    return Code(handle)
            return self.data(variable_dtype, "resource") if dtype == "resource" else Code("tensor_list()")
        return self.data(dtype, "reference" if arg.is_ref else self.random.choice(CARRIERS))

    def data(self, dtype, carrier):
        is_like_a_size = dtype in ("int32", "int64", "string")
        ranks = (0, 0, 1, 1, 2) if is_like_a_size else (0, 0, 1, self.rank, self.rank, self.rank)
        shape = [self.extent] * self.random.choice(ranks)
        elements = [self.tame(dtype) for _ in range(math.prod(shape))]
        return Data(dtype, np.array(elements, numpy_dtype(dtype)).reshape(shape), carrier)

    def tame(self, dtype):
        if dtype == "string":
            return self.random.choice(STRINGS)
        return self.random.choice((0, 1, 1, self.extent) if "int" in dtype else (0.0, 0.5, 1.0, 2.0))

    def attr(self, attr):
        if attr.name in ELEMENT and self.random.randrange(4):
            return ELEMENT[attr.name]
        if not attr.is_list:
            return self.attr_item(attr)
        length = self.random.choice((4, 4, 5, 2, 1) if attr.kind == AttrKind.INT else (1, 1, 1, 0, 2))
        if attr.kind == AttrKind.INT and self.random.randrange(3):
            return [1] * length
        return [self.attr_item(attr) for _ in range(max(length, attr.minimum or 0))]

    def attr_item(self, attr):
        choose = self.random.choice
        if attr.kind == AttrKind.TYPE:
            allowed = [name for dtype in attr.dtypes if (name := tf.as_dtype(dtype).name) != "bfloat16"]
            usual = [dtype for dtype in USUAL_DTYPES if dtype in allowed or not allowed]
            return choose(choose([usual[:1], usual[:3], allowed or usual]) or allowed)
        options = {
            AttrKind.INT: [max(number, attr.minimum or 0) for number in (0, 1, 1, 2)],
            AttrKind.FLOAT: [0.0, 0.5, 1.0],
            AttrKind.BOOL: [False, True],
            AttrKind.STRING: attr.strings or STRINGS,
            AttrKind.SHAPE: [[], [], [2], [None], [2, 2]],
            AttrKind.TENSOR: [1.0, [1, 2]],
            AttrKind.FUNC: [Code(f"function({count}, {dtype!r})") for count in (1, 2) for dtype in ("int64", "bool")],
        }
        return choose(options[attr.kind])

    def spoil(self, call):
        self.rank, self.extent = self.random.randrange(5), 2
        for _ in range(self.random.choice((1, 1, 1, 2, 3))):
            changes = [self.spoil_attr] * bool(self.schema.free_attrs)
            changes += [self.spoil_input] * 4 * bool(call.inputs) + [self.spoil_extent] * 2 + [self.change_carriers]
            call = self.random.choice(changes)(call)
        return call

    def change_carriers(self, call):
        carrier = self.random.choice(CARRIERS)
        return with_data(
            call, lambda data: dataclasses.replace(data, carrier=carrier) if data.carrier in CARRIERS else data
        )

    def spoil_extent(self, call):
        """Changes extents wherever they occur, so that the inputs still agree. An empty tensor can be vast."""
        extents = {n for items in call.inputs for data in items if isinstance(data, Data) for n in data.array.shape}
        news = self.random.choice(([0], [1], [5], [0, 2**40], [0, 2**40]))
        changes = dict(zip(self.random.sample(sorted(extents), len(extents)), news))
        return with_data(call, lambda data: resized(data, [changes.get(n, n) for n in data.array.shape]))

    def spoil_input(self, call):
        inputs = [list(items) for items in call.inputs]
        position = self.random.randrange(len(inputs))
        arg, items = self.schema.inputs[position], inputs[position]
        if not items:
            return call
        index = self.random.randrange(len(items))
        if (arg.number_attr or arg.type_list_attr) and self.random.random() < 0.2:
            items[index : index + 1] = [items[index]] * self.random.choice((0, 2))
        elif isinstance(items[index], Code):
            items[index] = Code(self.random.choice(list(HANDLES.values())))
        else:
            items[index] = self.random.choice((self.spoil_shape, self.spoil_elements))(items[index])
        return dataclasses.replace(call, inputs=inputs)

    def spoil_shape(self, data):
        shape = list(data.array.shape)
        axis = self.random.randrange(len(shape) or 1)
        before, extent, after = shape[:axis], (shape or [1])[axis], shape[axis + 1 :]
        middles = ([], [0], [0], [1], [extent + 1], [abs(extent - 1)], [extent, 1], [1, extent], [extent, 0])
        shapes = [before + middle + after for middle in middles] + [[], [0], [1] * 9 + shape]
        if len(shape) > 1:
            vast = [*before, 2**40, *after]
            vast[axis - 1] = 0
            shapes.append(vast)
        return resized(data, self.random.choice(shapes))

    def spoil_elements(self, data):
        array = data.array.astype(numpy_dtype(data.dtype))
        if array.size:
            index = self.random.randrange(array.size)
            array.flat[self.random.choice((index, index, slice(None)))] = self.wild(array.flat[index], array.dtype)
        return dataclasses.replace(data, array=array)

    def wild(self, element, dtype):
        if dtype.kind == "O":
            cut = self.random.randrange(len(element) + 1)
            return self.random.choice((element[:cut], element[:cut] + b"\xff" + element[cut + 1 :], *STRINGS))
        if dtype.kind in "iu":
            number = self.random.choice((*WILD_INTEGERS, int(element) + 1, int(element) - 1))
            return min(max(number, np.iinfo(dtype).min), np.iinfo(dtype).max)
        return self.random.choice(WILD_FLOATS)

    def spoil_attr(self, call):
        attr = self.random.choice(self.schema.free_attrs)
        if not attr.is_list:
            return dataclasses.replace(call, attrs={**call.attrs, attr.name: self.wild_attr_item(attr)})
        items = list(call.attrs.get(attr.name) or self.attr(attr))
        index, wild = self.random.randrange(len(items) or 1), self.wild_attr_item(attr)
        items[index : index + 1] = self.random.choice(([wild], [wild], [wild], [], [wild, wild]))
        return dataclasses.replace(call, attrs={**call.attrs, attr.name: items})

    def wild_attr_item(self, attr):
        choose = self.random.choice
        if attr.kind == AttrKind.SHAPE:
            return [choose((None, 0, 1, 3, 2**31, 2**62)) for _ in range(self.random.randrange(4))]
        if attr.kind == AttrKind.TYPE:
            return choose((*USUAL_DTYPES, "resource", "variant", "qint8", "uint64", self.attr_item(attr)))
        options = {AttrKind.INT: WILD_INTEGERS, AttrKind.FLOAT: WILD_FLOATS}
        return choose(options[attr.kind]) if attr.kind in options else self.attr_item(attr)


def numpy_dtype(dtype):
    """Quantized numbers are held as the integers that they are."""
    return np.dtype(object if dtype == "string" else dtype.removeprefix("q"))


def resized(data, shape):
    """Gives the data that shape, unless it would then be large."""
    if math.prod(shape) > MOST_ELEMENTS or math.prod(filter(None, shape)) > 2**58:
        return data
    dtype = numpy_dtype(data.dtype)
    elements = (
        data.array.astype(dtype).ravel() if data.array.size else np.array([b"" if dtype.kind == "O" else 0], dtype)
    )
    return dataclasses.replace(data, array=np.resize(elements, math.prod(shape)).reshape(shape))


def with_data(call, change):
    inputs = [[change(item) if isinstance(item, Data) else item for item in items] for items in call.inputs]
    return dataclasses.replace(call, inputs=inputs)
