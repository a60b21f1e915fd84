"""Image and sound files as other programs save them, and broken ones."""

import io
import struct
import wave
import zlib

import numpy as np
import pytest
from graphmill.v1.contrib.framework.python.ops import audio_ops
from PIL import Image, ImageSequence

import graphmill.v1 as tf

PIXELS = np.random.default_rng(0).integers(256, size=(19, 23, 4), dtype=np.uint8)
COLOUR = Image.fromarray(PIXELS).convert("RGB")


def run(tensors):
    with tf.Session() as sess:
        return sess.run(tensors)


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def opened(file, mode):
    return np.array(Image.open(io.BytesIO(file)).convert(mode))


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
    + [("BMP", mode) for mode in ("1", "L", "P", "RGB")],
)
def test_a_lossless_file_shows_what_pillow_shows(kind, mode):
    file = saved(Image.fromarray(PIXELS).convert(mode) if "A" in mode else COLOUR.convert(mode), kind)
    colour, with_alpha = run([tf.image.decode_image(file, channels) for channels in (3, 4)])
    np.testing.assert_array_equal(colour, opened(file, "RGB"))
    np.testing.assert_array_equal(with_alpha, opened(file, "RGBA"))


def test_a_cmyk_jpeg_comes_out_as_rgb():
    file = saved(Image.frombytes("CMYK", COLOUR.size, PIXELS.tobytes()), "JPEG")
    found = run(tf.image.decode_jpeg(file, dct_method="INTEGER_ACCURATE"))
    np.testing.assert_allclose(found, opened(file, "RGB").astype(int), atol=1)


@pytest.mark.parametrize("options", [{}, {"disposal": 2}, {"disposal": 3}, {"interlace": False, "optimize": True}])
def test_each_frame_of_an_animation_is_the_whole_picture(options):
    frames = [COLOUR.convert("P") for _ in range(3)]
    frames[1].paste(20, (3, 4, 9, 8))
    frames[2].paste(90, (6, 2, 20, 18))
    file = saved(frames[0], "GIF", save_all=True, append_images=frames[1:], **options)
    shown = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(file)))]
    np.testing.assert_array_equal(run(tf.image.decode_gif(file)), shown)


def test_a_png_in_place_of_a_jpeg_is_cropped_too():
    found = run(tf.image.decode_and_crop_jpeg(saved(COLOUR, "PNG"), [2, 3, 4, 5]))
    np.testing.assert_array_equal(found, PIXELS[2:6, 3:8, :3])


def test_pillow_reads_our_png():
    np.testing.assert_array_equal(opened(run(tf.image.encode_png(PIXELS)), "RGBA"), PIXELS)


def wav(data, encoding=1, bits=16, channels=2, extension=b"", before=b"", after=b"", size=None):
    frame = channels * bits // 8
    layout = struct.pack("<HHIIHH", encoding, channels, 8000, 8000 * frame, frame, bits) + extension
    body = b"WAVE" + before + b"fmt " + struct.pack("<I", len(layout)) + layout + before
    body += b"data" + struct.pack("<I", size or len(data)) + data + after
    return b"RIFF" + struct.pack("<I", len(body)) + body


SOUND = np.array([[0.5, -1], [0.25, 0], [-0.125, 0.75]], np.float32)
SHORTS = (SOUND * 2**15).astype("<i2").tobytes()
INTS = (SOUND * 2**31).astype("<i4")
TAGS = b"LIST\3\0\0\0abc\0"
WAVS = {
    "tags": wav(SHORTS, before=TAGS, after=TAGS),
    "empty extension": wav(SHORTS, extension=b"\0\0"),
    "extensible": wav(SHORTS, 0xFFFE, extension=struct.pack("<HHIH14x", 22, 16, 3, 1)),
    "streamed": wav(SHORTS, size=2**32 - 1),
    "8 bits": wav((SOUND * 128 + 128).astype(np.uint8).tobytes(), bits=8),
    "24 bits": wav(INTS.view(np.uint8).reshape(-1, 4)[:, 1:].tobytes(), bits=24),
    "32 bits": wav(INTS.tobytes(), bits=32),
    "floats": wav(SOUND.tobytes(), 3, 32),
    "doubles": wav(SOUND.astype(np.float64).tobytes(), 3, 64),
}


@pytest.mark.parametrize("name", WAVS)
def test_a_wav_as_it_is_really_saved(name):
    audio, rate = run(tf.audio.decode_wav(WAVS[name]))
    np.testing.assert_array_equal(audio, SOUND)
    assert rate == 8000


def test_python_reads_our_wav():
    with wave.open(io.BytesIO(run(tf.audio.encode_wav(SOUND, 8000)))) as file:
        assert (file.getnchannels(), file.getframerate(), file.readframes(3)) == (2, 8000, SHORTS)


def test_each_channel_has_its_own_spectrogram():
    sound = np.random.default_rng(0).normal(size=(40, 2)).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(sound.T, 12, 1)[:, ::5] * np.hanning(13)[:12]
    np.testing.assert_allclose(run(audio_ops.audio_spectrogram(sound, 12, 5)), abs(np.fft.rfft(windows, 16)), atol=1e-5)


FILES = {kind: saved(COLOUR, kind) for kind in ("JPEG", "PNG", "GIF", "BMP")}
FILES.update(progressive=saved(COLOUR, "JPEG", progressive=True), WAV=WAVS["extensible"])


def decoder_of(name, file):
    return tf.audio.decode_wav(file).audio if name == "WAV" else tf.image.decode_image(file)


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_says_so(name):
    file = tf.placeholder(tf.string, [])
    decoded = decoder_of(name, file)
    with tf.Session() as sess:
        for length in range(12, len(FILES[name]) - 4, 7):
            with pytest.raises(tf.errors.InvalidArgumentError, match="truncated"):
                sess.run(decoded, {file: FILES[name][:length]})


def test_a_jpeg_that_ends_above_the_crop_window_says_so():
    file = saved(COLOUR.resize((200, 200)), "JPEG")
    with pytest.raises(tf.errors.InvalidArgumentError, match="truncated"):
        run(tf.image.decode_and_crop_jpeg(file[: len(file) // 3], [150, 0, 9, 9]))


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_decodes_or_is_refused(name):
    file, random, refusals = tf.placeholder(tf.string, []), np.random.default_rng(1), 0
    decoded = decoder_of(name, file)
    with tf.Session() as sess:
        for _ in range(300):
            damaged = bytearray(FILES[name])
            damaged[int(len(damaged) * random.random() ** 3)] = random.integers(256)
            try:
                assert sess.run(decoded, {file: bytes(damaged)}).ndim >= 2
            except tf.errors.InvalidArgumentError:
                refusals += 1
    assert refusals > 0


def claiming(kind, side):
    file = bytearray(FILES[kind])
    if kind == "PNG":
        struct.pack_into(">II", file, 16, side, side)
        struct.pack_into(">I", file, 29, zlib.crc32(file[12:29]))
    elif kind == "GIF":
        struct.pack_into("<HH", file, file.index(b",\0\0\0\0") + 5, side, side)
    else:
        layout, offset = ("<ii", 18) if kind == "BMP" else (">HH", file.index(b"\xff\xc0") + 5)
        struct.pack_into(layout, file, offset, side, side)
    return bytes(file)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP"])
@pytest.mark.parametrize(("side", "cause"), [(65000, "at most 536870912 pixels"), (20000, "too short")])
def test_a_huge_claim_is_refused(kind, side, cause):
    with pytest.raises(tf.errors.InvalidArgumentError, match=f"{kind} file claims a height of {side} .*{cause}"):
        run(tf.image.decode_image(claiming(kind, side)))
