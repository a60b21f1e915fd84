"""Makes a step of a random program from a working call of any op, with operands from the program's other steps."""

import math
import re

import numpy as np
from call_catalogue import source_of
from op_coverage import is_variable
from program_draft import NO_STEP
from program_runner import numpy_dtype
from program_steps import Kind

import graphmill.v1 as tf
from graphmill.v1._framework.attrs import AttrKind

# Some results grow with the square of an operand's size.
MOST_ELEMENTS_FOR_ANY_OP = 1200


class Splice:
    """One try. The call's lead operand gives way to the term x, and the rest of the call is changed to suit."""

    def __init__(self, growth, example, x):
        self.growth, self.random, self.x = growth, growth.random, x
        self.example, self.call, self.schema = example, example.call, example.schema
        slots = [(argument, data) for argument, items in zip(self.schema.inputs, self.call.inputs) for data in items]
        free = [(argument, data) for argument, data in slots if self.is_free(argument, data)]
        # Beside larger operands, a scalar is mostly a setting, such as a learning rate.
        free = [slot for slot in free if slot[1].array.ndim] or free[:1]
        self.lead_argument, self.lead = self.random.choice(free[:1] * 2 + free) if free else (None, None)
        self.dtype = self.lead and (x.dtype if self.takes_dtype(x.dtype) else self.lead.dtype)

    def is_free(self, argument, data):
        """Whether an input holds any numbers, as opposed to indices, sizes or the ends of a range."""
        if re.search("(^|_)(min|max)s?(_|$)", argument.name):
            return False
        if argument.type_attr and numpy_dtype(data.dtype).kind in "iu":
            allowed = {tf.as_dtype(dtype).name for dtype in self.schema.attrs[argument.type_attr].dtypes}
            return not allowed or not allowed <= {"int32", "int64"}
        return numpy_dtype(data.dtype).kind in "fcb"

    def takes_dtype(self, dtype):
        type_attr = self.lead_argument.type_attr or "T"
        if type_attr not in self.schema.attrs or not (self.lead_argument.type_attr or self.is_resource()):
            return False
        allowed = self.schema.attrs[type_attr].dtypes
        return dtype != "string" and (not allowed or tf.as_dtype(dtype).as_datatype_enum in allowed)

    def is_resource(self):
        return is_variable(self.schema, self.lead_argument) and not self.lead_argument.is_ref

    def may_take_shape_of_x(self):
        if self.lead is None:
            return False
        keeps_shape = all(shape == self.lead.array.shape for shape in self.example.result_shapes)
        is_alike = self.x.value.ndim == self.lead.array.ndim and self.x.value.size <= MOST_ELEMENTS_FOR_ANY_OP
        return keeps_shape or is_alike

    def source(self, takes_shape_of_x):
        operands = [
            [self.operand(argument, data, takes_shape_of_x) for data in items]
            for argument, items in zip(self.schema.inputs, self.call.inputs)
        ]
        result = self.random.randrange(len(self.example.result_shapes))
        return source_of(self.schema, result, operands, self.attrs())

    def operand(self, argument, data, takes_shape_of_x):
        is_free = self.lead is not None and self.is_free(argument, data)
        follows_lead = is_free and data.dtype == self.lead.dtype and (argument.type_attr or self.is_resource())
        dtype = self.dtype if follows_lead or (is_free and is_variable(self.schema, argument)) else data.dtype
        shape = self.shape_beside_x(data.array.shape, is_free) if takes_shape_of_x else data.array.shape
        if data is self.lead and self.random.random() < 0.9:
            return self.within_domain(self.fitted_x(dtype, shape), data)
        if is_free and shape and (math.prod(shape) > data.array.size or self.random.random() < 0.3):
            return self.within_domain(self.growth.operand(dtype, shape), data)
        return self.literal(dtype, shape, data)

    def shape_beside_x(self, shape, is_free):
        old, new = self.lead.array.shape, self.x.value.shape
        if shape == old and (is_free or shape):
            return new
        changes = dict(zip(old, new)) if len(old) == len(new) and (is_free or self.random.randrange(2)) else {}
        return tuple(changes.get(extent, extent) for extent in shape)

    def fitted_x(self, dtype, shape):
        name, size, wanted = self.x.step.name, self.x.value.size, math.prod(shape)
        if self.x.value.shape != shape:
            flat = f"tf.reshape({name}, [-1])"
            if size < wanted:
                flat = f"tf.tile({flat}, [{wanted // max(size, 1) + 1}])"
            source = f"tf.reshape(tf.slice({flat}, [0], [{wanted}]), {list(shape)})"
            name = size and self.growth.add(source, Kind.EXACT)
        if name and self.x.dtype != dtype:
            kind = Kind.EXACT if numpy_dtype(dtype).kind in "fc" else Kind.JUMPS
            name = self.growth.add(f"tf.cast({name}, {dtype!r})", kind)
        return name or self.growth.operand(dtype, shape)

    def within_domain(self, name, data):
        """An operand that was positive mostly stays so, since a logarithm of NaNs alone shows little."""
        was_positive = data.array.dtype.kind == "f" and data.array.size and np.all(data.array > 0)
        if was_positive and self.random.random() < 0.8:
            return self.growth.add(f"tf.square({name}) + 0.25", Kind.EXACT) or name
        return name

    def literal(self, dtype, shape, data):
        if math.prod(shape) > MOST_ELEMENTS_FOR_ANY_OP:
            return NO_STEP
        array = data.array if shape == data.array.shape else np.resize(data.array, shape)
        if dtype != data.dtype:
            array = (abs(array) if numpy_dtype(dtype).kind == "u" else array).astype(numpy_dtype(dtype))
        arguments = f"{dtype!r}, {list(shape)}, {array.ravel().tolist()}"
        source = f"p.fed({arguments}, {self.growth.declared(shape)})" if self.random.randrange(2) else None
        source = source or f"p.constant({arguments})"
        return self.growth.add(source, Kind.EXACT) or NO_STEP

    def attrs(self):
        attrs = dict(self.call.attrs)
        old_dtype = self.lead and tf.as_dtype(self.lead.dtype).as_datatype_enum
        for attr in self.schema.free_attrs:
            if attr.name in ("seed", "seed2"):
                attrs[attr.name] = self.random.randrange(1, 100)
            elif attr.name == "dtype" and self.lead and attrs.get("dtype") == old_dtype:
                attrs["dtype"] = tf.as_dtype(self.dtype).as_datatype_enum
            elif not attr.is_list and self.random.random() < 0.15:
                choices = {AttrKind.BOOL: (False, True), AttrKind.STRING: attr.strings, AttrKind.TYPE: attr.dtypes}
                if choices.get(attr.kind):
                    attrs[attr.name] = self.random.choice(choices[attr.kind])
        # Leaving out defaults keeps a line short, and TensorFlow 1.14 lacks some attributes of 1.15.
        defaults = {name: attr.default[2] for name, attr in self.schema.attrs.items() if attr.default}
        return {name: value for name, value in attrs.items() if name not in defaults or defaults[name] != value}


def add_spliced_step(growth, example, x):
    """Returns the step's name, or None if no try worked."""
    splice = Splice(growth, example, x)
    for takes_shape_of_x in (True, False) if splice.may_take_shape_of_x() else (False,):
        if name := growth.add(splice.source(takes_shape_of_x), Kind.UNKNOWN):
            return name
    return None
