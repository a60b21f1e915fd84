"""Times two tf.data pipelines against TensorFlow 2: single examples for a tiny step, and JPEGs from a TFRecord file."""

import math
import os
import sys
import tempfile
import time

import numpy as np

import engines

EXAMPLES, FEATURES = 5000, 8
IMAGES, HEIGHT, WIDTH, SIDE, BATCH = 512, 375, 500, 224, 32
PASSES = 4  # The fastest counts.


def tiny_step(tf, _path):
    rng = np.random.RandomState(0)
    features = rng.randn(EXAMPLES, FEATURES).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices((features, features.sum(1))).shuffle(1000, seed=1).batch(1)
    iterator = tf.data.make_initializable_iterator(dataset)
    x, y = iterator.get_next()
    weights = tf.Variable(tf.zeros([FEATURES]))
    loss = tf.reduce_mean(tf.square(tf.reduce_sum(x * weights, 1) - y))
    return iterator, tf.train.GradientDescentOptimizer(0.01).minimize(loss), EXAMPLES, tf.reduce_sum(weights)


def jpeg_records(tf, path):
    def load(record):
        wanted = {"image": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
        example = tf.parse_single_example(record, wanted)
        return tf.image.resize_images(tf.image.decode_jpeg(example["image"], 3), [SIDE, SIDE]), example["label"]

    dataset = tf.data.TFRecordDataset(path).map(load, tf.data.experimental.AUTOTUNE).batch(BATCH).prefetch(1)
    iterator = tf.data.make_initializable_iterator(dataset)
    images, _ = iterator.get_next()
    total = tf.Variable(0.0)
    return iterator, total.assign_add(tf.reduce_mean(images[:, 0])).op, IMAGES // BATCH, total


PIPELINES = {"tiny step": tiny_step, "JPEG records": jpeg_records}


def write_records(tf, path):
    rng = np.random.RandomState(0)
    coarse = tf.placeholder(tf.float32, [None, None, 3])
    jpeg = tf.image.encode_jpeg(tf.cast(tf.image.resize_images(coarse, [HEIGHT, WIDTH]), tf.uint8), quality=90)
    with tf.Session() as session, tf.python_io.TFRecordWriter(path) as writer:
        for label in range(IMAGES):
            example = tf.train.Example()
            example.features.feature["image"].bytes_list.value.append(
                session.run(jpeg, {coarse: rng.uniform(0, 255, (48, 64, 3))})
            )
            example.features.feature["label"].int64_list.value.append(label)
            writer.write(example.SerializeToString())


def measure(name, path):
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    if not os.path.exists(path):
        write_records(tf, path)
    iterator, step, step_count, outcome = PIPELINES[name](tf, path)
    seconds = []
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(PASSES):
            start = time.perf_counter()
            session.run(iterator.initializer)
            for _ in range(step_count):
                session.run(step)
            seconds.append((time.perf_counter() - start) / step_count)
        return {"seconds": min(seconds), "outcome": float(session.run(outcome))}


def main():
    commands = engines.GRAPHMILL, engines.peer_command(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "images.tfrecord")
        for name in PIPELINES:
            ours, peers = (engines.measure(command, "input_pipelines", name, path) for command in commands)
            if not math.isclose(ours["outcome"], peers["outcome"], rel_tol=1e-3):
                sys.exit(f"The engines' results for {name} disagree: {ours['outcome']} and {peers['outcome']}")
            print(f"{name}: lead {peers['seconds'] / ours['seconds']:.2f}x")
            print(f"  a step takes {ours['seconds'] * 1e6:.1f} µs, and {peers['seconds'] * 1e6:.1f} µs in TensorFlow")


if __name__ == "__main__":
    main()
