"""The checks that programs import to write their own cropping and padding."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf


def is_tensor(x: object) -> bool:
    """Returns whether it is a tensor or a variable."""
    return isinstance(x, (tf.Tensor, tf.Variable))


def require(cond: Any, ex_type: type[Exception], msg: str) -> list[Any]:
    """Returns the assertions that check a tensor. Any other condition that is false raises at once."""
    if is_tensor(cond):
        return [tf.Assert(cond, [msg])]
    if not cond:
        raise ex_type(msg)
    return []


def extents_of(image: Any, rank: int = 3) -> list[Any]:
    """Returns each extent, as a number if it is known and else as a tensor."""
    known = image.shape.with_rank(rank).as_list()
    return [tf.shape(image)[axis] if extent is None else extent for axis, extent in enumerate(known)]


def check_images(image: Any, require_static: bool = True) -> list[Any]:
    """Checks that a tensor has at least three axes and is not empty. Returns the assertions for what is not known."""
    shape = image.shape.with_rank_at_least(3)
    if require_static and not shape.is_fully_defined():
        raise ValueError(f"The image's shape must be fully defined, but is {shape}.")
    if shape.ndims is not None and 0 in shape.as_list():
        raise ValueError(f"The image must not be empty, but its shape is {shape}.")
    if shape.is_fully_defined():
        return []
    return [tf.assert_positive(tf.shape(image), message="The image is empty."), tf.assert_rank_at_least(image, 3)]


def check_image(image: Any, require_static: bool = True) -> list[Any]:
    """Like `check_images`, for exactly three axes."""
    image.shape.assert_has_rank(3)
    return check_images(image, require_static)
