"""`np.load` for arrays of objects, such as a dict of weights, which it read unasked before NumPy 1.16.3.

Such an array is a pickle, and a pickle may call any function. Here it can only describe data: NumPy's own functions
for unpickling trust their arguments, so the classes below stand in for them too.
"""

from __future__ import annotations

import collections
import contextlib
import pickle
from typing import Any

import numpy as np
from numpy.lib import format as npy


def _refusal(what: str) -> ValueError:
    return ValueError(
        f"This file holds {what}, and loading that can run code. If you trust the file, give np.load allow_pickle=True."
    )


def _as_bytes(data: Any, encoding: str = "latin1") -> Any:
    """Old protocols hold bytes as Latin-1 text."""
    return data.encode("latin1") if isinstance(data, str) else data


class _Dtype:
    def __init__(self, code: Any, *options: Any) -> None:
        self.value = np.dtype(code)
        if self.value.kind not in "biufcSUO":
            raise _refusal(f"values of the type {self.value}")

    def __setstate__(self, state: Any) -> None:
        self.value = self.value.newbyteorder(state[1])


class _Array:
    value: Any = None

    def __init__(self, *blank: Any) -> None:
        """Everything comes with the state."""

    def __setstate__(self, state: Any) -> None:
        _, shape, dtype, is_fortran, data = state
        if dtype.value.kind == "O":
            self.value = np.fromiter(map(_finish, data), object).reshape(shape)
        else:
            flat = np.frombuffer(_as_bytes(data), dtype.value).copy()
            self.value = flat.reshape(shape, order="F" if is_fortran else "C")


def _scalar(dtype: _Dtype, data: Any) -> Any:
    return np.frombuffer(_as_bytes(data), dtype.value)[0] if data else dtype.value.type()


def _finish(value: Any) -> Any:
    """Puts arrays and dtypes in the places of their stand-ins."""
    if isinstance(value, (_Array, _Dtype)):
        return value.value
    if isinstance(value, dict):
        return type(value)((key, _finish(item)) for key, item in value.items())
    return type(value)(map(_finish, value)) if isinstance(value, (list, tuple)) else value


_MAKERS: dict[str, Any] = {
    "_codecs.encode": _as_bytes,
    "builtins.complex": complex,
    "builtins.set": set,
    "collections.OrderedDict": collections.OrderedDict,
    "numpy._reconstruct": _Array,
    "numpy.dtype": _Dtype,
    "numpy.ndarray": None,
    "numpy.scalar": _scalar,
}


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = f"{module.partition('.')[0].replace('__builtin__', 'builtins')}.{name}"
        if key not in _MAKERS:
            raise _refusal(f"a {module}.{name}")
        maker = _MAKERS[key]
        # A pickle can set attributes of what it is given, so it gets a function of its own.
        return lambda *arguments: maker(*arguments)


def _read_objects(stream: Any, encoding: str) -> Any:
    start = stream.tell()
    has_header = stream.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX
    stream.seek(start)
    if has_header:
        read_header: Any = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        read_header(stream)
    return _finish(_DataUnpickler(stream, encoding=encoding).load())


class _Archive(np.lib.npyio.NpzFile):
    def __getitem__(self, key: str) -> Any:
        try:
            return super().__getitem__(key)
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
        archive: Any = self
        with archive.zip.open(f"{key.removesuffix('.npy')}.npy") as stream:
            return _read_objects(stream, archive.pickle_kwargs["encoding"])


def load(
    file: Any,
    mmap_mode: Any = None,
    allow_pickle: bool | None = None,
    fix_imports: bool = True,
    encoding: Any = "latin1",
    **options: Any,
) -> Any:
    """Unless `allow_pickle` is given, reads objects that are only data. Latin-1 reads what Python 2 wrote."""
    if allow_pickle is not None:
        return np.load(file, mmap_mode, allow_pickle, fix_imports, encoding, **options)
    start = file.tell() if hasattr(file, "read") else None
    try:
        loaded = np.load(file, mmap_mode, False, fix_imports, encoding, **options)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
    else:
        if isinstance(loaded, np.lib.npyio.NpzFile):
            loaded.__class__ = _Archive
        return loaded
    with open(file, "rb") if start is None else contextlib.nullcontext(file) as stream:
        stream.seek(start or 0)
        return _read_objects(stream, encoding)
