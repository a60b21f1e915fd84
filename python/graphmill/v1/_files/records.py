"""TFRecord files: tf.python_io."""

from __future__ import annotations

import os
import weakref
import zlib
from collections.abc import Iterator
from typing import ClassVar

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._files.gfile import Path
from graphmill.v1._framework.errors import InvalidArgumentError, OutOfRangeError


@export("python_io.TFRecordCompressionType", "io.TFRecordCompressionType")
class TFRecordCompressionType:
    """The ways in which a record file may be compressed."""

    NONE = 0
    ZLIB = 1
    GZIP = 2


@export("python_io.TFRecordOptions", "io.TFRecordOptions")
class TFRecordOptions:
    """A record file's compression, and zlib's settings for writing it. The buffer sizes change nothing."""

    compression_type_map: ClassVar[dict[int, str]] = {
        TFRecordCompressionType.NONE: "",
        TFRecordCompressionType.ZLIB: "ZLIB",
        TFRecordCompressionType.GZIP: "GZIP",
    }

    def __init__(
        self,
        compression_type: int | str | None = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        self.get_compression_type_string(compression_type)
        self.compression_type = compression_type
        self.flush_mode = flush_mode
        self.input_buffer_size = input_buffer_size
        self.output_buffer_size = output_buffer_size
        self.window_bits = window_bits
        self.compression_level = compression_level
        self.compression_method = compression_method
        self.mem_level = mem_level
        self.compression_strategy = compression_strategy

    @classmethod
    def get_compression_type_string(cls, options: TFRecordOptions | int | str | None) -> str:
        """Returns "", "ZLIB" or "GZIP" for options, a TFRecordCompressionType or one of those strings."""
        kind = options.compression_type if isinstance(options, TFRecordOptions) else options
        for number, name in cls.compression_type_map.items():
            if (kind or "") in (number, name):
                return name
        raise ValueError(
            f"Not a valid compression_type: {kind!r}. Use '', 'ZLIB', 'GZIP' or a TFRecordCompressionType."
        )

    def _for_deflate(self) -> _core.DeflateOptions:
        if self.compression_method not in (None, zlib.DEFLATED):
            raise InvalidArgumentError(
                None, None, f"zlib's only compression_method is 8, not {self.compression_method}."
            )
        options = _core.DeflateOptions()
        for name in ("compression_level", "compression_strategy", "flush_mode", "mem_level", "window_bits"):
            if getattr(self, name) is not None:
                setattr(options, name, getattr(self, name))
        return options


@export("python_io.TFRecordWriter", "io.TFRecordWriter")
class TFRecordWriter:
    """Writes a record file. One that is never closed is finished when it is dropped, or at exit."""

    def __init__(self, path: Path, options: TFRecordOptions | int | str | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        compression = options.get_compression_type_string(options)
        self._writer = _core.RecordWriter(os.fsencode(path), compression, options._for_deflate())
        weakref.finalize(self, self._writer.close)

    def write(self, record: bytes) -> None:
        """Appends a record."""
        if not isinstance(record, bytes):
            raise TypeError(
                f"A record must be bytes, not {type(record).__name__}: use a message's SerializeToString(), or "
                "text's encode()."
            )
        self._writer.write(record)

    def flush(self) -> None:
        """Lets readers see the records so far."""
        self._writer.flush()

    def close(self) -> None:
        """Finishes the file."""
        self._writer.close()

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@export("python_io.tf_record_iterator", "io.tf_record_iterator")
def tf_record_iterator(path: Path, options: TFRecordOptions | int | str | None = None) -> Iterator[bytes]:
    """Yields the records of a file, and raises DataLossError at one that is truncated or corrupt."""
    reader = _core.RecordReader(os.fsencode(path), TFRecordOptions.get_compression_type_string(options))
    yield from iter(reader.read, None)


@export("python.pywrap_tensorflow.PyRecordReader_New")
class PyRecordReader:
    """Follows a record file that is still being written, as TensorBoard does. `status` is not needed: errors raise."""

    def __init__(self, filename: Path, start_offset: int, compression_type: bytes | str, status: object = None) -> None:
        self._reader = _core.RecordReader(os.fsencode(filename), os.fsdecode(compression_type))
        self._reader.seek(start_offset)
        self._record = b""

    def GetNext(self) -> None:
        """Moves to the next record. After OutOfRangeError or DataLossError, it may be called again."""
        record = self._reader.read()
        if record is None:
            raise OutOfRangeError(None, None, f"No record follows offset {self.offset()}.")
        self._record = record

    def record(self) -> bytes:
        """Returns the record that `GetNext` moved to."""
        return self._record

    def offset(self) -> int:
        """Returns where the next record starts."""
        return self._reader.offset()

    def Close(self) -> None:
        """Closes the file."""
        vars(self).pop("_reader", None)
