"""Finds the names and dtypes of CSV columns while a graph is built."""

from __future__ import annotations

import csv
import gzip
import io
import itertools
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from graphmill.v1._framework.conversion import constant
from graphmill.v1._framework.errors import DataLossError
from graphmill.v1._framework.tensor import Tensor

_USUAL_DELIMITERS = ";\t|,"
_NUMBER_TYPES: tuple[Any, ...] = (np.int32, np.int64, np.float32, np.float64)


class CsvSample:
    """The start of some CSV files."""

    def __init__(
        self, paths: Sequence[str], delimiter: str, uses_quotes: bool, has_header: bool, compression: str | None
    ) -> None:
        if compression not in (None, "", "GZIP", "ZLIB"):
            raise ValueError(f"compression_type must be '', 'GZIP' or 'ZLIB', but got {compression!r}.")
        self._paths = paths
        self._dialect: dict[str, Any] = {
            "delimiter": delimiter,
            "quoting": csv.QUOTE_MINIMAL if uses_quotes else csv.QUOTE_NONE,
        }
        self._has_header = has_header
        self._compression = compression

    def names(self, given: Sequence[str] | None) -> list[str]:
        """Returns the names of all columns."""
        if given is None and not self._has_header:
            raise ValueError("Without a header, the names of the columns must be given as column_names.")
        headers = [list(given)] if given is not None else [next(self._rows(path), []) for path in self._paths]
        for path, header in zip(self._paths, headers):
            if not header:
                raise ValueError(f"'{path}' is empty, but should start with a header.")
            if header != headers[0]:
                raise ValueError(
                    f"Every file needs the same header, but that of '{path}' is {header}, and the first's {headers[0]}."
                )
        if len(set(headers[0])) != len(headers[0]):
            raise ValueError(f"The columns must have different names, but they are {headers[0]}.")
        return headers[0]

    @staticmethod
    def positions(columns: Sequence[str | int] | None, names: list[str]) -> list[int]:
        """Returns where some columns are, in the order of the file."""
        if columns is None:
            return list(range(len(names)))
        for column in columns:
            if column not in names and column not in range(len(names)):
                raise ValueError(f"select_columns holds {column!r}, but the columns are {names}.")
        return sorted({names.index(column) if isinstance(column, str) else column for column in columns})

    def defaults(self, positions: list[int], width: int, missing: str, row_count: int | None) -> list[Tensor]:
        """Returns for each of some columns a zero of the narrowest dtype that holds its first values."""
        rows = []
        every_row = (
            (path, row)
            for path in self._paths
            for row in itertools.islice(self._rows(path), int(self._has_header), None)
        )
        for path, row in itertools.islice(every_row, row_count):
            if len(row) != width:
                raise ValueError(
                    f"There are {width} columns, but a row of '{path}' has {len(row)}: {row}.{self._advice(row)}"
                )
            rows.append(row)
        return [
            _default([row[position] for row in rows if row[position] not in ("", missing)]) for position in positions
        ]

    def _advice(self, row: list[str]) -> str:
        others = [other for other in _USUAL_DELIMITERS if other != self._dialect["delimiter"] and other in "".join(row)]
        return f" If its fields are separated by {others[0]!r}, pass that as field_delim." if others else ""

    def _rows(self, path: str) -> Iterator[list[str]]:
        try:
            with io.TextIOWrapper(self._open(path), "utf-8-sig", "replace", newline="") as lines:
                first = lines.readline()
                if "\0" in first:
                    raise ValueError(
                        f"'{path}' is not UTF-8 text. Save it as UTF-8, or pass compression_type if it is compressed."
                    )
                yield from filter(None, csv.reader(itertools.chain([first], lines), **self._dialect))
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DataLossError(None, None, f"'{path}' is not a whole {self._compression} file: {error}") from None

    def _open(self, path: str) -> IO[bytes]:
        if self._compression == "ZLIB":
            with open(path, "rb") as file:
                return io.BytesIO(zlib.decompress(file.read()))
        opened: Any = (gzip.open if self._compression == "GZIP" else open)(path, "rb")
        return opened  # type: ignore[no-any-return]


def _default(fields: list[str]) -> Tensor:
    kind = next((kind for kind in _NUMBER_TYPES if fields and all(_fits(field, kind) for field in fields)), None)
    return constant([""]) if kind is None else constant([0], kind)


def _fits(field: str, kind: Any) -> bool:
    if "_" in field or not field.isascii():  # Python alone reads these as numbers.
        return False
    try:
        if issubclass(kind, np.integer):
            return bool(np.iinfo(kind).min <= int(field) <= np.iinfo(kind).max)
        return not float(np.finfo(kind).max) < abs(float(field)) < float("inf")
    except ValueError:
        return False
