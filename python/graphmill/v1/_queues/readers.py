"""Readers, which turn a queue of file names into records."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._queues.base import op_type_for


class ReaderBase:
    """Reads one file after another. Each record comes with a key that says where it was."""

    def __init__(self, reader_ref: Tensor, supports_serialize: bool = False) -> None:
        self._reader_ref = reader_ref
        self._supports_serialize = supports_serialize

    @property
    def reader_ref(self) -> Tensor:
        """Its handle."""
        return self._reader_ref

    @property
    def supports_serialize(self) -> bool:
        """Whether `serialize_state` and `restore_state` work."""
        return self._supports_serialize

    def read(self, queue: Any, name: str | None = None) -> Any:
        """Returns the next key and record. When a file ends, it takes the next name from `queue`."""
        return self._apply("ReaderRead", self._handle_of(queue), name=name)

    def read_up_to(self, queue: Any, num_records: Any, name: str | None = None) -> Any:
        """Returns vectors of at most `num_records` keys and records, all from one file."""
        return self._apply("ReaderReadUpTo", self._handle_of(queue), num_records, name=name)

    def num_records_produced(self, name: str | None = None) -> Any:
        """Returns how many records it has given."""
        return self._apply("ReaderNumRecordsProduced", name=name)

    def num_work_units_completed(self, name: str | None = None) -> Any:
        """Returns how many files it has finished."""
        return self._apply("ReaderNumWorkUnitsCompleted", name=name)

    def serialize_state(self, name: str | None = None) -> Any:
        """Returns a string that says how far it has come."""
        return self._apply("ReaderSerializeState", name=name)

    def restore_state(self, state: Any, name: str | None = None) -> Any:
        """Returns an operation that takes it back to what `serialize_state` gave."""
        return self._apply("ReaderRestoreState", state, name=name)

    def reset(self, name: str | None = None) -> Any:
        """Returns an operation that drops the open file and zeroes the counts."""
        return self._apply("ReaderReset", name=name)

    def _handle_of(self, queue: Any) -> Any:
        handle = getattr(queue, "queue_ref", queue)
        if not isinstance(handle, Tensor):
            raise AttributeError(
                f"A reader takes a queue, but '{type(queue).__name__}' object has no attribute 'queue_ref'. "
                "Make one with tf.train.string_input_producer(file_names)."
            )
        is_older = self._reader_ref.dtype != tf.resource and handle.dtype == tf.resource
        return apply_op("FakeQueue", handle) if is_older else handle

    def _apply(self, op_type: str, *inputs: Any, name: str | None) -> Any:
        return apply_op(op_type_for(self._reader_ref, op_type), self._reader_ref, *inputs, name=name)


class IdentityReader(ReaderBase):
    """Gives each string of the queue as both key and record."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(apply_op("IdentityReaderV2", name=name), supports_serialize=True)


class WholeFileReader(ReaderBase):
    """Gives each file's name and contents."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(apply_op("WholeFileReaderV2", name=name), supports_serialize=True)


class TextLineReader(ReaderBase):
    """Gives each line without its line ending, after skipping each file's header."""

    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        super().__init__(apply_op("TextLineReaderV2", skip_header_lines=skip_header_lines, name=name))


class TFRecordReader(ReaderBase):
    """Gives the records of TFRecord files. `options` says how they are compressed."""

    def __init__(self, name: str | None = None, options: Any = None) -> None:
        compression = "" if options is None else tf.python_io.TFRecordOptions.get_compression_type_string(options)
        super().__init__(apply_op("TFRecordReaderV2", compression_type=compression, name=name))


class FixedLengthRecordReader(ReaderBase):
    """Gives pieces of `record_bytes` between each file's header and footer, which start `hop_bytes` apart."""

    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        handle = apply_op(
            "FixedLengthRecordReaderV2",
            record_bytes=record_bytes,
            header_bytes=header_bytes,
            footer_bytes=footer_bytes,
            hop_bytes=hop_bytes,
            encoding=encoding,
            name=name,
        )
        super().__init__(handle)
