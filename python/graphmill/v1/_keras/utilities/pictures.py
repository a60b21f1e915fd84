"""keras.preprocessing.image's functions on single images, through Pillow and SciPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill.v1._keras.backend.settings import floatx, normalize_data_format
from graphmill.v1._keras.names import keras_export

_MODES = {"grayscale": "L", "rgb": "RGB", "rgba": "RGBA"}
_export = keras_export("preprocessing.image")


@_export
def load_img(
    path: Any, grayscale: bool = False, color_mode: str = "rgb", target_size: Any = None, interpolation: str = "nearest"
) -> Any:
    """Returns a Pillow image, resized to (height, width) if that is given."""
    from PIL import Image

    if color_mode not in _MODES:
        raise ValueError(f"color_mode must be one of {list(_MODES)}, not {color_mode!r}.")
    with Image.open(path) as stored:
        image = stored.convert("L" if grayscale else _MODES[color_mode])
    if target_size is None:
        return image
    return image.resize((target_size[1], target_size[0]), Image.Resampling[interpolation.upper()])


@_export
def img_to_array(img: Any, data_format: str | None = None, dtype: Any = None) -> Any:
    """Returns an array with three axes."""
    array = np.atleast_3d(np.array(img, dtype or floatx()))
    return array.transpose(2, 0, 1) if normalize_data_format(data_format) == "channels_first" else array


@_export
def array_to_img(x: Any, data_format: str | None = None, scale: bool = True, dtype: Any = None) -> Any:
    """Returns a Pillow image. With `scale`, the values are stretched to fill 0 to 255."""
    from PIL import Image

    array = np.array(x, dtype or floatx())
    if array.ndim != 3:
        raise ValueError(f"An image needs three axes, but this array has shape {array.shape}.")
    array = array.transpose(1, 2, 0) if normalize_data_format(data_format) == "channels_first" else array
    if scale:
        array = array - array.min()
        array = array / (array.max() or 1) * 255
    return Image.fromarray((array[..., 0] if array.shape[2] == 1 else array).astype(np.uint8))


@_export
def save_img(
    path: Any, x: Any, data_format: Any = None, file_format: Any = None, scale: bool = True, **kwargs: Any
) -> None:
    """Writes an array as an image file."""
    array_to_img(x, data_format, scale).save(path, file_format, **kwargs)


@_export
def apply_affine_transform(
    x: Any,
    theta: float = 0,
    tx: float = 0,
    ty: float = 0,
    shear: float = 0,
    zx: float = 1,
    zy: float = 1,
    row_axis: int = 0,
    col_axis: int = 1,
    channel_axis: int = 2,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    order: int = 1,
) -> Any:
    """Rotates, shifts, shears and zooms an image about its middle. Angles are in degrees."""
    if (theta, tx, ty, shear, zx, zy) == (0, 0, 0, 0, 1, 1):
        return x
    from scipy import ndimage

    turn, slant = np.deg2rad(theta), np.deg2rad(shear)
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    matrix = rotation @ np.array([[1, -np.sin(slant)], [0, np.cos(slant)]]) @ np.diag([zx, zy])
    middle = np.array([x.shape[row_axis], x.shape[col_axis]]) / 2 + 0.5
    offset = middle + rotation @ [tx, ty] - matrix @ middle
    planes = np.moveaxis(x, channel_axis, 0)
    moved = [
        ndimage.affine_transform(plane, matrix, offset, order=order, mode=fill_mode, cval=cval) for plane in planes
    ]
    return np.stack(moved, channel_axis)


@_export
def apply_channel_shift(x: Any, intensity: float, channel_axis: int = 0) -> Any:
    """Adds to all channels alike, within the image's range of values."""
    return np.clip(x + intensity, x.min(), x.max()).astype(x.dtype if x.dtype.kind == "f" else float)


@_export
def apply_brightness_shift(x: Any, brightness: float) -> Any:
    """Stretches an image to fill 0 to 255, and multiplies its brightness."""
    from PIL import ImageEnhance

    return img_to_array(ImageEnhance.Brightness(array_to_img(x)).enhance(brightness))


def _moved(
    x: Any,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
    **amounts: Any,
) -> Any:
    axes = {"row_axis": row_axis, "col_axis": col_axis, "channel_axis": channel_axis}
    return apply_affine_transform(x, **amounts, **axes, fill_mode=fill_mode, cval=cval, order=interpolation_order)


@_export
def random_rotation(x: Any, rg: float, *args: Any, **kwargs: Any) -> Any:
    """Rotates by up to `rg` degrees. Next come the axes of rows, columns and channels, by default 1, 2 and 0."""
    return _moved(x, *args, **kwargs, theta=np.random.uniform(-rg, rg))


@_export
def random_shift(
    x: Any, wrg: float, hrg: float, row_axis: int = 1, col_axis: int = 2, *args: Any, **kwargs: Any
) -> Any:
    """Shifts by up to these shares of the width and the height."""
    tx, ty = np.random.uniform(-hrg, hrg) * x.shape[row_axis], np.random.uniform(-wrg, wrg) * x.shape[col_axis]
    return _moved(x, row_axis, col_axis, *args, **kwargs, tx=tx, ty=ty)


@_export
def random_shear(x: Any, intensity: float, *args: Any, **kwargs: Any) -> Any:
    """Shears by up to `intensity` degrees."""
    return _moved(x, *args, **kwargs, shear=np.random.uniform(-intensity, intensity))


@_export
def random_zoom(x: Any, zoom_range: Any, *args: Any, **kwargs: Any) -> Any:
    """Zooms each axis by a factor between two numbers."""
    zx, zy = np.random.uniform(zoom_range[0], zoom_range[1], 2)
    return _moved(x, *args, **kwargs, zx=zx, zy=zy)


@_export
def random_channel_shift(x: Any, intensity_range: float, channel_axis: int = 0) -> Any:
    """Adds up to `intensity_range`, or takes it away."""
    return apply_channel_shift(x, np.random.uniform(-intensity_range, intensity_range), channel_axis)


@_export
def random_brightness(x: Any, brightness_range: Any) -> Any:
    """Multiplies the brightness by a factor between two numbers."""
    return apply_brightness_shift(x, np.random.uniform(*brightness_range))
