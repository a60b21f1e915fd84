"""Encoding and decoding image files, to the bit."""
import struct
import zlib

import numpy as np
import tensorflow as tf
from _files import bmp, noise, png

import probe

image = tf.image
sess = tf.Session()


def report(name, *tensors):
    values = sess.run(tensors)
    found = [
        (len(v), zlib.crc32(v)) if isinstance(v, bytes) else (v.shape, v.dtype, zlib.crc32(v.tobytes())) for v in values
    ]
    probe.value(name, " ".join(str(part) for each in found for part in each))


def refuses(name, build):
    try:
        tensor = build()
    except ValueError:
        probe.raises(name + ", when built", build)
    else:
        probe.raises(name, lambda: sess.run(tensor))


photo = (noise(37, 45, 3) // 4 + np.arange(45, dtype=np.uint8)[:, None] * 4).astype(np.uint8)
JPEGS = {
    "plain": image.encode_jpeg(photo),
    "grey": image.encode_jpeg(photo[..., :1], format="grayscale", quality=30),
    "progressive": image.encode_jpeg(photo, progressive=True, optimize_size=True),
    "full chroma": image.encode_jpeg(
        photo, chroma_downsampling=False, density_unit="cm", x_density=7, xmp_metadata="x"
    ),
}
for name, file in sorted(JPEGS.items()):
    report(name + " JPEG", file, image.extract_jpeg_shape(file, tf.int64))
    report(name + " JPEG's channels", *[image.decode_jpeg(file, channels) for channels in (0, 1, 3)])
    report(name + " JPEG shrunk", *[image.decode_jpeg(file, ratio=ratio) for ratio in (2, 4, 8)])
    report(
        name + " JPEG's methods",
        image.decode_jpeg(file, fancy_upscaling=False),
        image.decode_jpeg(file, dct_method="INTEGER_ACCURATE"),
    )
    windows = [[0, 0, 37, 45], [3, 19, 20, 9], [17, 16, 20, 16], [36, 44, 1, 1]]
    report(name + " JPEG cropped", *[image.decode_and_crop_jpeg(file, window) for window in windows])
jpeg = sess.run(JPEGS["plain"])
report("shrunk and cropped", image.decode_and_crop_jpeg(jpeg, [2, 9, 10, 7], ratio=2))
cut = jpeg[: len(jpeg) * 3 // 4]
report(
    "truncated",
    image.decode_jpeg(cut, try_recover_truncated=True)[:15],
    image.decode_jpeg(cut, acceptable_fraction=0.2),
)
report("quality", image.adjust_jpeg_quality(photo, 40), image.random_jpeg_quality(photo, 10, 90, seed=3))
probe.value("is JPEG", sess.run(image.is_jpeg([jpeg, b"\xff", b""])))

PALETTE = noise(16, 3).tobytes()
PNGS = {
    "grey": png(noise(5, 9, 1), 0),
    "grey with a key": png(noise(5, 9, 1), 0, tRNS=struct.pack(">H", noise(1)[0])),
    "grey and alpha": png(noise(5, 9, 2), 4),
    "colour": png(noise(9, 11, 3), 2, interlaced=True),
    "colour with a key": png(noise(5, 9, 3), 2, tRNS=struct.pack(">3H", *noise(3))),
    "colour with gamma": png(noise(5, 9, 3), 2, gAMA=struct.pack(">I", 45455)),
    "alpha": png(noise(5, 9, 4), 6),
    "wide grey": png(noise(5, 9, 1, bits=16), 0, 16),
    "wide alpha": png(noise(5, 9, 4, bits=16), 6, 16, interlaced=True),
    "palette": png(noise(5, 9, 1) % 16, 3, PLTE=PALETTE),
    "palette with alpha": png(noise(5, 9, 1, bits=4), 3, 4, PLTE=PALETTE, tRNS=b"\0\x80"),
}
for name, file in sorted(PNGS.items()):
    for dtype in (tf.uint8, tf.uint16):
        report("%s PNG as %s" % (name, dtype.name), *[image.decode_png(file, count, dtype) for count in (0, 1, 3, 4)])
report("few bits", *[image.decode_png(png(noise(5, 9, 1, bits=b), 0, b), count) for b in (1, 2, 4) for count in (0, 3)])
report("PNG round trips", *[image.decode_png(image.encode_png(noise(3, 4, count))) for count in (1, 2, 3, 4)])
report("wide round trip", image.decode_png(image.encode_png(tf.constant(noise(3, 4, 3, bits=16)), 9), dtype=tf.uint16))

BMPS = [bmp(noise(3, 5, channels), top_down) for channels in (1, 3, 4) for top_down in (False, True)]
report("BMP", *[image.decode_bmp(file) for file in BMPS])

# Two pixels from a palette of four colours.
FRAME = b",\0\0\0\0\2\0\1\0\0\2\2%s\x0a\0"
STILL, MOVING = (
    b"GIF89a\2\0\1\0\x81\0\0" + PALETTE[:12] + f + b";" for f in (FRAME % b"D", FRAME % b"D" + FRAME % b"T")
)
colour = PNGS["colour"]
report("GIF", *[image.decode_gif(file) for file in (STILL, MOVING, jpeg, PNGS["alpha"])])
report("the other decoder", image.decode_jpeg(colour, 4), image.decode_png(jpeg, 1), image.decode_jpeg(STILL))
any_file = tf.placeholder(tf.string)
for options in ({}, {"channels": 3, "expand_animations": False}, {"dtype": tf.float32}, {"dtype": tf.uint16}):
    decoded = image.decode_image(any_file, **options)
    values = [sess.run(decoded, {any_file: file}) for file in (jpeg, colour, MOVING, BMPS[2])]
    probe.value("any format %s" % sorted(options.items()), [[str(v.shape), v.ravel()[:6]] for v in values])
    probe.value("its name and rank %s" % sorted(options.items()), [decoded.name, decoded.shape.ndims])
shaped = [image.decode_png(any_file, 3), image.decode_gif(any_file), image.decode_and_crop_jpeg(any_file, [0, 1, 2, 3])]
probe.value("static shapes", [tensor.shape.as_list() for tensor in shaped])

for name, file in [("text", b"plain text"), ("nothing", b""), ("cut JPEG", cut), ("cut PNG", colour[:-20])]:
    refuses(name, lambda: image.decode_image(file))
refuses("cut GIF", lambda: image.decode_gif(MOVING[:-3]))
refuses("cut BMP", lambda: image.decode_bmp(BMPS[2][:-5]))
refuses("too little of a JPEG", lambda: image.decode_jpeg(cut, acceptable_fraction=0.9))
refuses("animation as one picture", lambda: image.decode_png(MOVING))
refuses("grey GIF", lambda: image.decode_image(STILL, 1))
refuses("BMP as a JPEG", lambda: image.decode_jpeg(BMPS[2]))
refuses("PNG as a BMP", lambda: image.decode_bmp(colour))
refuses("shape of a PNG", lambda: image.extract_jpeg_shape(colour))
refuses("wide JPEG", lambda: image.decode_png(jpeg, dtype=tf.uint16))
refuses("JPEG with alpha", lambda: image.decode_jpeg(jpeg, 4))
refuses("two channels", lambda: image.decode_png(colour, 2))
refuses("two channels of anything", lambda: image.decode_image(colour, 2))
refuses("a batch of files", lambda: image.decode_jpeg([jpeg]))
refuses("ratio", lambda: image.decode_jpeg(jpeg, ratio=3))
refuses("method", lambda: image.decode_jpeg(jpeg, dct_method="FLOAT"))
refuses("window outside", lambda: image.decode_and_crop_jpeg(jpeg, [30, 0, 8, 8]))
refuses("short window", lambda: image.decode_and_crop_jpeg(jpeg, [0, 0, 8]))
refuses("alpha into a JPEG", lambda: image.encode_jpeg(noise(2, 2, 4)))
refuses("format", lambda: image.encode_jpeg(photo, format="grayscale"))
refuses("quality too high", lambda: image.encode_jpeg(photo, quality=101))
refuses("no qualities", lambda: image.random_jpeg_quality(photo, 50, 50))
refuses("five channels", lambda: image.encode_png(noise(2, 2, 5)))
refuses("compression", lambda: image.encode_png(photo, 10))
