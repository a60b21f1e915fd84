"""Decodes and resizes JPEGs that all differ in size, against TensorFlow 2, by the processor time of one thread."""

import math
import sys
import time

import numpy as np

import engines

COUNT, SIZE, ROUNDS = 150, (224, 224), 3


def make_photo(rng):
    height, width = rng.randint(250, 600, 2)
    waves = np.sin(np.add.outer(np.arange(height) / 17, np.arange(width) / 29)[..., None] * [1, 2, 3])
    return (110 + 90 * waves + rng.randint(30, size=waves.shape)).astype(np.uint8)


def measure():
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    file, pixels = tf.placeholder(tf.string, []), tf.placeholder(tf.uint8, [None, None, 3])
    floats = tf.placeholder(tf.float32, [1, None, None, 3])
    decoded, encoded = tf.image.decode_jpeg(file, 3), tf.image.encode_jpeg(pixels, quality=85)
    tasks = {
        "decode": (file, decoded),
        "decode and resize": (file, tf.image.resize_images(decoded, SIZE)),
        "decode, scale and resize": (
            file,
            tf.image.resize_images(tf.image.convert_image_dtype(decoded, tf.float32), SIZE),
        ),
    }
    for method in (tf.image.resize_bilinear, tf.image.resize_bicubic):
        for source, batch in ((pixels, pixels[None]), (floats, floats)):
            for size in (SIZE, (700, 700)):
                tasks[f"{method.__name__} {source.dtype.name} to {size[0]}"] = source, method(batch, size)
    rng = np.random.RandomState(0)
    photos = [make_photo(rng) for _ in range(COUNT)]
    laps = {}
    with tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)) as session:
        feeds = {
            file: [session.run(encoded, {pixels: photo}) for photo in photos],
            pixels: photos,
            floats: [photo[None].astype(np.float32) for photo in photos],
        }
        for name, (source, result) in tasks.items():
            first, *others = feeds[source]
            mean = float(session.run(result, {source: first}).mean())
            start = time.process_time()
            for value in others:
                session.run(result, {source: value})
            laps[name] = {"milliseconds": (time.process_time() - start) * 1000 / len(others), "mean": mean}
    return laps


def main():
    commands = engines.GRAPHMILL, engines.peer_command(__doc__)
    # A size is new only once in a process, so each round starts new ones.
    rounds = [[engines.measure(command, "image_loading") for command in commands] for _ in range(ROUNDS)]
    for name in rounds[0][0]:
        means = [laps[name]["mean"] for laps in rounds[0]]
        if not math.isclose(*means, rel_tol=1e-3):
            sys.exit(f"The engines' results for {name} disagree: {means}")
        ours, peers = (min(laps[name]["milliseconds"] for laps in engine) for engine in zip(*rounds))
        print(f"{name}: lead {peers / ours:.2f}x ({ours:.2f} ms against {peers:.2f})")


if __name__ == "__main__":
    main()
