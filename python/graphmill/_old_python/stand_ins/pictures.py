"""The image functions that scipy.misc had until SciPy 1.2, on Pillow."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
from PIL import Image

_FILTERS = {
    "nearest": "NEAREST",
    "lanczos": "LANCZOS",
    "bilinear": "BILINEAR",
    "bicubic": "BICUBIC",
    "cubic": "BICUBIC",
}
_CHANNELS = {"RGB": 3, "YCbCr": 3, "RGBA": 4, "CMYK": 4}


def _filter(interp: str) -> Any:
    if interp not in _FILTERS:
        raise ValueError(f"interp must be one of {', '.join(_FILTERS)}, but got {interp!r}.")
    return getattr(Image, _FILTERS[interp])


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> Any:
    """Stretches cmin..cmax, by default the data's own range, over low..high. uint8 data is returned as it is."""
    if data.dtype == np.uint8:
        return data
    if not 0 <= low <= high <= 255:
        raise ValueError(f"bytescale needs 0 <= low <= high <= 255, but got low={low} and high={high}.")
    cmin = float(data.min() if cmin is None else cmin)
    cmax = float(data.max() if cmax is None else cmax)
    if cmax < cmin:
        raise ValueError(f"cmax ({cmax}) must not be below cmin ({cmin}).")
    stretched = (data - cmin) * ((high - low) / (cmax - cmin or 1)) + low
    return (stretched.clip(low, high) + 0.5).astype(np.uint8)


def fromimage(im: Any, flatten: bool = False, mode: str | None = None) -> Any:
    """Returns an image's pixels, with a palette looked up. `flatten` gives float32 grey."""
    if not isinstance(im, Image.Image):
        raise TypeError(f"fromimage takes a PIL image, but got a {type(im).__name__}.")
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    if mode is not None and mode != im.mode:
        im = im.convert(mode)
    if flatten or im.mode == "1":
        im = im.convert("F" if flatten else "L")
    return np.array(im)


def _plane_to_image(data: Any, scaling: dict[str, Any], pal: Any, mode: str | None) -> Any:
    if mode == "F":
        return Image.fromarray(data.astype(np.float32))
    if mode == "1":
        return Image.fromarray(data > scaling["high"])
    if mode == "I":
        cmin = data.min() if scaling["cmin"] is None else scaling["cmin"]
        cmax = data.max() if scaling["cmax"] is None else scaling["cmax"]
        stretched = (data * 1.0 - cmin) * (scaling["high"] - scaling["low"]) / (cmax - cmin) + scaling["low"]
        return Image.fromarray(stretched.astype(np.int32))
    if mode not in (None, "L", "P"):
        raise ValueError(f"An array of shape {data.shape} cannot be an image of mode {mode!r}.")
    image = Image.fromarray(bytescale(data, **scaling))
    if pal is not None or mode == "P":
        image.putpalette(np.asarray(np.arange(256).repeat(3) if pal is None else pal, np.uint8).tobytes())
    return image


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    pal: Any = None,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Any:
    """Returns a PIL image, scaled as by `bytescale`. The channels are the first axis of size 3, or else of size 4."""
    data = np.asarray(arr)
    scaling = {"high": high, "low": low, "cmin": cmin, "cmax": cmax}
    if np.iscomplexobj(data):
        raise ValueError("An array of complex numbers cannot be an image.")
    if data.ndim == 2:
        return _plane_to_image(data, scaling, pal, mode)
    if data.ndim != 3 or not {3, 4} & set(data.shape):
        raise ValueError(f"An image has 2 dimensions, or 3 with 3 or 4 channels, but got the shape {data.shape}.")
    if channel_axis is None:
        channel_axis = data.shape.index(3 if 3 in data.shape else 4)
    pixels = np.moveaxis(bytescale(data, **scaling), channel_axis, -1)
    height, width, channels = pixels.shape
    mode = mode or ("RGB" if channels == 3 else "RGBA")
    if _CHANNELS.get(mode) != channels:
        raise ValueError(f"An array with {channels} channels cannot be an image of mode {mode!r}.")
    return Image.frombytes(mode, (width, height), pixels.tobytes())


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> Any:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    """Writes an array, whose range is stretched over 0..255 unless it is uint8."""
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> Any:
    """Resizes to a percentage (an int), a fraction (a float) or (height, width), after scaling as `toimage` does."""
    image = toimage(arr, mode=mode)
    if isinstance(size, numbers.Real):
        fraction = float(size) / 100 if isinstance(size, numbers.Integral) else float(size)
        size = (image.height * fraction, image.width * fraction)
    return fromimage(image.resize((int(size[1]), int(size[0])), _filter(interp)))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> Any:
    """Turns an image anticlockwise, by degrees."""
    return fromimage(toimage(arr).rotate(angle, _filter(interp)))


def imshow(arr: Any) -> None:
    toimage(arr).show()
