"""Writes small PNG, BMP and WAV files byte by byte, so that they do not depend on an imaging library's version."""
import struct
import zlib

import numpy as np

ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]


def noise(*shape, bits=8):
    return np.random.RandomState(bits).randint(1 << bits, size=shape).astype(np.uint16 if bits > 8 else np.uint8)


def packed(row, bits):
    if bits >= 8:
        return row.astype(">u%d" % (bits // 8)).tobytes()
    return np.packbits(np.unpackbits(row.reshape(-1, 1), axis=1)[:, 8 - bits :]).tobytes()


def png(pixels, colour_type, bits=8, interlaced=False, **chunks):
    passes = [pixels[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [pixels]
    rows = b"".join(b"\0" + packed(row, bits) for part in passes if part.size for row in part)
    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], bits, colour_type, 0, 0, interlaced)
    parts = [("IHDR", header)] + sorted(chunks.items()) + [("IDAT", zlib.compress(rows)), ("IEND", b"")]
    tagged = [tag.encode() + body for tag, body in parts]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in tagged
    )


def bmp(pixels, top_down=False):
    height, width, channels = pixels.shape
    rows = b"".join(row.tobytes() + b"\0" * (-row.size % 4) for row in pixels)
    palette = np.repeat(np.arange(256, dtype=np.uint8), 4).tobytes() if channels == 1 else b""
    start = 54 + len(palette)
    info = struct.pack("<IiiHH24x", 40, width, -height if top_down else height, 1, 8 * channels)
    return b"BM" + struct.pack("<III", start + len(rows), 0, start) + info + palette + rows


def wav(samples, rate):
    channels = samples.shape[1]
    data = samples.astype("<i2").tobytes()
    layout = struct.pack("<IHHIIHH", 16, 1, channels, rate, 2 * channels * rate, 2 * channels, 16)
    body = b"WAVEfmt " + layout + b"data" + struct.pack("<I", len(data)) + data
    return b"RIFF" + struct.pack("<I", len(body)) + body
