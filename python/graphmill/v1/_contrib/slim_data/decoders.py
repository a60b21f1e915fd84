"""Decodes Example messages into items, each of which a handler makes from some of the features."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._rnn.names import export_in

_public = export_in("contrib.slim.tfexample_decoder")

Features = Mapping[str, Any]


def _values(feature: Any) -> Any:
    return feature.values if isinstance(feature, tf.SparseTensor) else feature


def _dense(feature: Any, default_value: Any = 0) -> Any:
    return tf.sparse_tensor_to_dense(feature, default_value) if isinstance(feature, tf.SparseTensor) else feature


@export_in("contrib.slim.data_decoder")
class DataDecoder:
    """Turns a record into tensors. A subclass defines both methods."""

    def decode(self, data: Any, items: Any) -> list[Any]:
        """Returns a tensor for each of the items."""
        raise NotImplementedError(f"{type(self).__name__} does not define decode.")

    def list_items(self) -> list[str]:
        """Returns the names of the items that `decode` can give."""
        raise NotImplementedError(f"{type(self).__name__} does not define list_items.")


@_public
class ItemHandler:
    """Makes one item from the features that `keys` names. A subclass defines `tensors_to_item`."""

    def __init__(self, keys: Any) -> None:
        self._keys = as_list(keys)

    @property
    def keys(self) -> list[str]:
        """The names of the features."""
        return self._keys

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the item."""
        raise NotImplementedError(f"{type(self).__name__} does not define tensors_to_item.")


@_public
class ItemHandlerCallback(ItemHandler):
    """An item that is `func(keys_to_tensors)`."""

    def __init__(self, keys: Any, func: Any) -> None:
        super().__init__(keys)
        self._func = func

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the item."""
        return self._func(keys_to_tensors)


@_public
class BoundingBox(ItemHandler):
    """Boxes as rows of four, from a feature for each side."""

    def __init__(self, keys: Any = None, prefix: str = "") -> None:
        sides = ["ymin", "xmin", "ymax", "xmax"] if keys is None else keys
        if len(sides) != 4:
            raise ValueError(f"BoundingBox expects 4 keys, but got {sides}.")
        super().__init__([prefix + side for side in sides])

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the boxes."""
        return tf.transpose(tf.stack([_values(keys_to_tensors[key]) for key in self.keys]))


@_public
class Tensor(ItemHandler):
    """A feature as a dense tensor, reshaped to `shape` or to what the features `shape_keys` hold."""

    def __init__(self, tensor_key: str, shape_keys: Any = None, shape: Any = None, default_value: Any = 0) -> None:
        if shape_keys and shape is not None:
            raise ValueError("Only one of shape_keys and shape may be given.")
        self._tensor_key, self._shape_keys = tensor_key, as_list(shape_keys or [])
        self._shape, self._default_value = shape, default_value
        super().__init__([tensor_key, *self._shape_keys])

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the tensor."""
        feature, shape = keys_to_tensors[self._tensor_key], self._shape
        if self._shape_keys:
            shape = tf.reshape(tf.stack([_dense(keys_to_tensors[key]) for key in self._shape_keys]), [-1])
        dense = _dense(feature, self._default_value)
        return dense if shape is None else tf.reshape(dense, shape)


@_public
class LookupTensor(Tensor):
    """A feature's values as found in a table."""

    def __init__(
        self, tensor_key: str, table: Any, shape_keys: Any = None, shape: Any = None, default_value: Any = ""
    ) -> None:
        super().__init__(tensor_key, shape_keys, shape, default_value)
        self._table = table

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns what the table has."""
        return self._table.lookup(super().tensors_to_item(keys_to_tensors))


@_public
class BackupHandler(ItemHandler):
    """One handler's item, or another's where that is empty."""

    def __init__(self, handler: ItemHandler, backup: ItemHandler) -> None:
        if not (isinstance(handler, ItemHandler) and isinstance(backup, ItemHandler)):
            raise ValueError(f"BackupHandler takes two ItemHandlers, but got {handler!r} and {backup!r}.")
        super().__init__(handler.keys + backup.keys)
        self._handler, self._backup = handler, backup

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the item."""
        item = self._handler.tensors_to_item(keys_to_tensors)
        return tf.cond(tf.size(item) > 0, lambda: item, lambda: self._backup.tensors_to_item(keys_to_tensors))


@_public
class SparseTensor(ItemHandler):
    """A sparse tensor whose last indices are one feature, and whose values are another."""

    def __init__(
        self,
        indices_key: str | None = None,
        values_key: str | None = None,
        shape_key: str | None = None,
        shape: Any = None,
        densify: bool = False,
        default_value: Any = 0,
    ) -> None:
        super().__init__([indices_key or "indices", values_key or "values", *([shape_key] if shape_key else [])])
        self._shape_key, self._shape = shape_key, shape
        self._densify, self._default_value = densify, default_value

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the SparseTensor, or with `densify` a dense one."""
        places, values = (keys_to_tensors[key] for key in self.keys[:2])
        shape = _dense(keys_to_tensors[self._shape_key]) if self._shape_key else self._shape or places.dense_shape
        indices = tf.concat([places.indices[:, :-1], tf.cast(places.values, tf.int64)[:, None]], 1)
        item = tf.SparseTensor(indices, values.values, shape)
        return _dense(item, self._default_value) if self._densify else item


@_public
class Image(ItemHandler):
    """A decoded image. The format "raw" means plain pixels of `dtype`; any other is told from the bytes."""

    def __init__(
        self,
        image_key: str | None = None,
        format_key: str | None = None,
        shape: Any = None,
        channels: int = 3,
        dtype: Any = tf.uint8,
        repeated: bool = False,
        dct_method: str = "",
    ) -> None:
        super().__init__([image_key or "image/encoded", format_key or "image/format"])
        self._shape, self._channels, self._dtype = shape, channels, dtype
        self._repeated, self._dct_method = repeated, dct_method

    def _decode_file(self, content: Any) -> Any:
        pixels = tf.cond(
            tf.image.is_jpeg(content),
            lambda: tf.image.decode_jpeg(content, self._channels, dct_method=self._dct_method),
            lambda: tf.image.decode_image(content, self._channels),
        )
        return tf.cast(pixels, self._dtype)

    def _decode(self, content: Any, kind: Any) -> Any:
        is_raw = tf.equal(kind, "raw") | tf.equal(kind, "RAW")
        image = tf.cond(is_raw, lambda: tf.decode_raw(content, self._dtype), lambda: self._decode_file(content))
        if self._shape is not None:
            return tf.reshape(image, self._shape)
        image.set_shape([None, None, self._channels])
        return image

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Returns the image, or with `repeated` a stack of them."""
        content, kind = (keys_to_tensors[key] for key in self.keys)
        if self._repeated:
            return tf.map_fn(lambda each: self._decode(each, kind), content, self._dtype)
        return self._decode(content, kind)


@_public
class TFExampleDecoder(DataDecoder):
    """Parses an Example's features, and gives them to the items' handlers."""

    def __init__(self, keys_to_features: Features, items_to_handlers: Mapping[str, Any]) -> None:
        self._keys_to_features = keys_to_features
        self._items_to_handlers = items_to_handlers

    def list_items(self) -> list[str]:
        """Returns the names of the items."""
        return list(self._items_to_handlers)

    def decode(self, serialized_example: Any, items: Any = None) -> list[Any]:
        """Returns a tensor for each of the items, or for all."""
        features = tf.parse_single_example(serialized_example, self._keys_to_features)
        handlers = [self._items_to_handlers[item] for item in items or self.list_items()]
        return [handler.tensors_to_item({key: features[key] for key in handler.keys}) for handler in handlers]
