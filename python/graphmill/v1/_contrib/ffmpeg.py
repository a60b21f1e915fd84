"""tf.contrib.ffmpeg: sound files of any format, through the `ffmpeg` program."""

from __future__ import annotations

import pathlib
import subprocess
import tempfile
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point

_FORMATS = ("mp3", "mp4", "ogg", "wav")


def _samples(contents: bytes, file_format: bytes, rate: int, channels: int, stream: bytes) -> bytes:
    """Returns little-endian 16-bit samples, or none if ffmpeg cannot read the file."""
    kind = file_format.decode().lower()
    if kind not in _FORMATS or rate <= 0 or channels <= 0:
        raise ValueError(
            f"decode_audio needs one of the formats {list(_FORMATS)}, and a positive rate and channel count, "
            f"but got {kind!r}, {rate} and {channels}."
        )
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "sound")
        path.write_bytes(contents)
        # Naming the format keeps ffmpeg from taking the bytes for a playlist, and opening what that lists.
        reading = ["-f", kind, "-i", str(path), *(["-map", f"0:{stream.decode()}"] if stream else [])]
        writing = ["-vn", "-ac", str(channels), "-ar", str(rate), "-f", "s16le", "-"]
        done = subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *reading, *writing], capture_output=True)
    if done.returncode:
        tf.logging.error("ffmpeg could not decode the sound: %s", done.stderr.decode(errors="replace"))
        return b""
    return done.stdout


@entry_point
def decode_audio(
    contents: Any,
    file_format: Any = None,
    samples_per_second: Any = None,
    channel_count: Any = None,
    stream: Any = None,
) -> Any:
    """Returns [samples, channels] values in [-1, 1]. A file that cannot be read gives no samples, and logs why."""
    with tf.name_scope(None, "DecodeAudio", [contents]):
        channels = tf.convert_to_tensor(channel_count, tf.int32)
        data = tf.py_func(
            _samples, [contents, file_format, samples_per_second, channels, stream or ""], tf.string, False
        )
        data.set_shape([])
        return tf.reshape(tf.cast(tf.decode_raw(data, tf.int16), tf.float32) / 32768, [-1, channels])
