"""keras.utils.get_file."""

from __future__ import annotations

import hashlib
import os
import shutil
import tarfile
import urllib.request
import zipfile
from pathlib import Path
from typing import Any

from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.utilities.progress import Progbar

_SHA256_DIGITS = 64


def _matches(path: Path, expected: str | None, algorithm: str) -> bool:
    if expected is None:
        return True
    if algorithm == "auto":
        algorithm = "sha256" if len(expected) == _SHA256_DIGITS else "md5"
    return hashlib.new(algorithm, path.read_bytes(), usedforsecurity=False).hexdigest() == expected


def _download(origin: str, path: Path, expected: str | None, algorithm: str) -> None:
    print(f"Downloading data from {origin}")
    bar, draft = Progbar(None, unit_name="byte"), path.with_name(f"{path.name}.{os.getpid()}.partial")

    def report(blocks: int, block_size: int, total: int) -> None:
        bar.target = total if total > 0 else None
        bar.update(min(blocks * block_size, bar.target or blocks * block_size))

    try:
        urllib.request.urlretrieve(origin, draft, report)
        if not _matches(draft, expected, algorithm):
            raise ValueError(f"The file from {origin} does not have the hash {expected}.")
        draft.replace(path)
    except OSError as error:
        raise OSError(f"Could not fetch {origin}: {error}. If you have the file, put it at {path}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _unpack(path: Path, archive_format: Any) -> None:
    if archive_format != "zip" and tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            archive.extractall(path.parent, filter="data")  # Nothing may land outside the folder.
    elif archive_format != "tar" and zipfile.is_zipfile(path):
        shutil.unpack_archive(path, path.parent, "zip")


@keras_export("utils")
def get_file(
    fname: Any,
    origin: str,
    untar: bool = False,
    md5_hash: str | None = None,
    file_hash: str | None = None,
    cache_subdir: str = "datasets",
    hash_algorithm: str = "auto",
    extract: bool = False,
    archive_format: Any = "auto",
    cache_dir: Any = None,
) -> str:
    """Returns the path of a file under ~/.keras, which it downloads unless it is there with the right hash."""
    result = Path(cache_dir or os.environ.get("KERAS_HOME", "~/.keras")).expanduser() / cache_subdir / fname
    if untar and result.exists():
        return str(result)
    path = result.with_name(f"{result.name}.tar.gz") if untar else result
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or not _matches(path, file_hash or md5_hash, hash_algorithm):
        _download(origin, path, file_hash or md5_hash, hash_algorithm)
    if untar or (extract and archive_format):
        _unpack(path, archive_format)
    return str(result)
