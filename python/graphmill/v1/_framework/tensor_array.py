"""tf.TensorArray: a list of tensors that a loop reads and writes by index."""

from __future__ import annotations

import copy
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import constant_value, convert
from graphmill.v1._framework.discarded import ARRAY, needs_its_result
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.sources import identity
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike


class _ElementShape:
    """What is known of the elements' shape. All the objects that stand for one array share it."""

    def __init__(self, declared: ShapeLike | None, must_agree: bool) -> None:
        self.known = self._declared = as_shape(declared)
        self._must_agree = must_agree
        self._learns = must_agree or declared is not None

    def learn(self, shape: TensorShape) -> None:
        if not self._learns:
            return
        if self.known.is_compatible_with(shape):
            self.known = self.known.merge_with(shape)
        elif not self._must_agree and self._declared.is_compatible_with(shape):
            self.known, self._learns = self._declared, False
        else:
            raise ValueError(
                f"The TensorArray's elements have shape {self.known}, but this one has {shape}. To let them differ, "
                "make the array with infer_shape=False."
            )


@export("TensorArray")
class TensorArray:
    """A list of tensors of one dtype, which lasts for one run. Each element is written once.

    A method that writes returns a new object. Go on with that one, so that later reads come after the write.
    """

    def __init__(
        self,
        dtype: DTypeLike,
        size: TensorLike | None = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Tensor | None = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: ShapeLike | None = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        self._dtype = dtypes.as_dtype(dtype).base_dtype
        self._dynamic_size = bool(dynamic_size)
        self._element_shape = _ElementShape(element_shape, bool(infer_shape))
        if handle is not None:
            given = (size, dynamic_size, clear_after_read, tensor_array_name, element_shape)
            self._handle, self._flow = _existing_array(handle, flow, given)
            return
        if size is None:
            raise ValueError("A new TensorArray needs a size. One that grows takes size=0 and dynamic_size=True.")
        with name_scope(name, "TensorArray", [size]) as scope:
            self._handle, self._flow = apply_op(
                "TensorArrayV3",
                size,
                name=scope,
                dtype=self._dtype,
                element_shape=self._element_shape.known,
                dynamic_size=self._dynamic_size,
                clear_after_read=clear_after_read is None or bool(clear_after_read),
                identical_element_shapes=bool(infer_shape),
                tensor_array_name=tensor_array_name,
            )

    @property
    def dtype(self) -> dtypes.DType:
        """The type of its elements."""
        return self._dtype

    @property
    def dynamic_size(self) -> bool:
        """Whether a write past its end makes it grow."""
        return self._dynamic_size

    @property
    def element_shape(self) -> TensorShape:
        """What is known of each element's shape before the graph runs."""
        return self._element_shape.known

    @property
    def handle(self) -> Tensor:
        """The tensor through which ops reach the array."""
        return self._handle

    @property
    def flow(self) -> Tensor:
        """A scalar that is ready once the writes so far are done."""
        return self._flow

    def identity(self) -> TensorArray:
        """Returns the same array, ready only after the control dependencies in force."""
        return self._with_flow(identity(self._flow))

    def grad(self, source: str, flow: Tensor | None = None, name: str | None = None) -> TensorArray:
        """Returns the array in which the gradients named `source` add up. What nobody wrote there is zero."""
        flow = self._flow if flow is None else flow
        with name_scope(name, "TensorArrayGrad", [self._handle]):
            handle = apply_op("TensorArrayGradV3", self._handle, flow, source=source)[0]
            with control_dependencies([handle]):
                return self._with_flow(identity(flow, name="gradient_flow"), handle)

    def size(self, name: str | None = None) -> Tensor:
        """Returns the number of its elements."""
        return apply_tensor_op("TensorArraySizeV3", self._handle, self._flow, name=name)

    def close(self, name: str | None = None) -> Operation:
        """Returns an operation that declares the array finished with. A run frees its arrays in any case."""
        operation: Operation = apply_op("TensorArrayCloseV3", self._handle, name=name)
        return operation

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        """Returns one element. It can be read again only if the array was made with `clear_after_read=False`."""
        value = apply_tensor_op("TensorArrayReadV3", self._handle, index, self._flow, name=name, dtype=self._dtype)
        value.set_shape(self.element_shape)
        return value

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """Returns some elements, stacked along a new first dimension."""
        attrs: dict[str, Any] = {"dtype": self._dtype, "element_shape": self.element_shape}
        return apply_tensor_op("TensorArrayGatherV3", self._handle, indices, self._flow, name=name, **attrs)

    def stack(self, name: str | None = None) -> Tensor:
        """Returns all the elements, stacked along a new first dimension."""
        with name_scope(name, "TensorArrayStack", [self._handle]):
            return self.gather(tf.range(0, self.size()), name)

    def concat(self, name: str | None = None) -> Tensor:
        """Returns all the elements, joined along their first dimension."""
        attrs: dict[str, Any] = {"dtype": self._dtype, "element_shape_except0": self.element_shape[1:]}
        value: Tensor = apply_op("TensorArrayConcatV3", self._handle, self._flow, name=name, **attrs)[0]
        return value

    @entry_point
    @needs_its_result(ARRAY)
    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        """Returns the array with one more element written."""
        with name_scope(name, "TensorArrayWrite", [self._handle, index, value]):
            element = self._converted(value)
            self._element_shape.learn(element.shape)
            return self._after("TensorArrayWriteV3", index, element, name)

    @entry_point
    @needs_its_result(ARRAY)
    def scatter(self, indices: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        """Returns the array with each row of `value` written at the matching index."""
        with name_scope(name, "TensorArrayScatter", [self._handle, indices, value]):
            rows = self._converted(value)
            self._element_shape.learn(rows.shape[1:])
            return self._after("TensorArrayScatterV3", indices, rows, name)

    @entry_point
    @needs_its_result(ARRAY)
    def unstack(self, value: TensorLike, name: str | None = None) -> TensorArray:
        """Returns the array with the rows of `value` written as its first elements."""
        with name_scope(name, "TensorArrayUnstack", [self._handle, value]):
            rows = self._converted(value)
            if rows._rank() == 0:
                raise ValueError(f"A TensorArray unstacks the rows of a tensor, but {rows!r} is a scalar.")
            return self.scatter(tf.range(0, tf.shape(rows)[0]), rows, name)

    @entry_point
    @needs_its_result(ARRAY)
    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> TensorArray:
        """Returns the array with `value` cut into its elements, of `lengths[i]` rows each."""
        with name_scope(name, "TensorArraySplit", [self._handle, value, lengths]):
            rows = self._converted(value)
            counts = tf.cast(lengths, dtypes.int64)
            known = constant_value(counts)
            if known is not None and rows._rank() and len(distinct := set(known.flat)) == 1:
                self._element_shape.learn(TensorShape([distinct.pop()]).concatenate(rows.shape[1:]))
            return self._after("TensorArraySplitV3", rows, counts, name)

    def _converted(self, value: TensorLike) -> Tensor:
        return convert(value, name="value", preferred_dtype=self._dtype)

    def _after(self, op_type: str, first: TensorLike, second: TensorLike, name: str | None) -> TensorArray:
        return self._with_flow(apply_tensor_op(op_type, self._handle, first, second, self._flow, name=name))

    def _with_flow(self, flow: Tensor, handle: Tensor | None = None) -> TensorArray:
        later = copy.copy(self)
        later._flow = flow
        later._handle = self._handle if handle is None else handle
        return later

    def _or(self, other: TensorArray, flow: Tensor, handle: Tensor) -> TensorArray:
        """Returns an array that is this one in some runs and `other` in the rest."""
        either = self._with_flow(flow, handle)
        shape = self.element_shape.most_specific_compatible_shape(other.element_shape)
        either._element_shape = _ElementShape(shape, must_agree=False)
        return either

    def __repr__(self) -> str:
        return f"<tf.TensorArray '{self._handle.op.name}' element_shape={self.element_shape} dtype={self._dtype.name}>"


def _existing_array(handle: Any, flow: Tensor | None, creation_arguments: tuple[Any, ...]) -> tuple[Tensor, Tensor]:
    if not isinstance(handle, Tensor):
        raise TypeError(f"handle must be the handle tensor of a TensorArray, but got {handle!r}.")
    if any(argument is not None for argument in creation_arguments):
        raise ValueError(
            "A handle stands for an array that exists, so it takes no size, dynamic_size, clear_after_read, "
            "tensor_array_name or element_shape."
        )
    if flow is None:
        raise ValueError("A TensorArray that is given a handle needs that array's flow too.")
    return handle, flow
