"""Finds the regions of an image."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.image import public
from graphmill.v1._framework.apply import apply_tensor_op


@public
def connected_components(images: Any) -> Any:
    """Numbers, from 1 and across the batch, the regions of equal pixels that share sides. Zeros stay 0."""
    with tf.name_scope("connected_components"):
        pixels = tf.cast(images, tf.float64)
        if pixels.shape.ndims not in (2, 3):
            raise TypeError(f"images should be [height, width] or [batch, height, width], but are {pixels.shape}.")
        is_one = pixels.shape.ndims == 2
        labels = tf.cast(apply_tensor_op("ImageConnectedComponents", pixels[None] if is_one else pixels), tf.int32)
        return labels[0] if is_one else labels
