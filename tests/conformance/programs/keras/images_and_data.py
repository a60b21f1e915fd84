"""Keras' image preprocessing, and its data sets from made-up files."""

import functools
import inspect
import os
import tempfile

import numpy as np
import tensorflow as tf

import probe

image, datasets = tf.keras.preprocessing.image, tf.keras.datasets
rng = np.random.RandomState(0)
pictures = rng.randint(0, 256, (5, 4, 5, 3)).astype(np.float32)
folder = tempfile.mkdtemp()

for name, options in sorted(
    {
        "moved": {
            "rotation_range": 30,
            "width_shift_range": 0.2,
            "height_shift_range": [1, 2],
            "shear_range": 9,
            "zoom_range": 0.2,
        },
        "tinted": {
            "channel_shift_range": 20,
            "horizontal_flip": True,
            "vertical_flip": True,
            "samplewise_std_normalization": True,
        },
        "brightened": {"brightness_range": (0.5, 1), "rescale": 0.5},
        "by feature": {"featurewise_std_normalization": True, "rescale": 0.5},
        "whitened": {"zca_whitening": True, "zca_epsilon": 100},
    }.items()
):
    generator = image.ImageDataGenerator(**options)
    generator.fit(pictures)
    batches = generator.flow(pictures, np.arange(5), 3, seed=1)
    probe.value(name, [(x[0, 1], y) for x, y in (next(batches), batches.next(), next(batches), batches[1])], atol=1e-3)

np.random.seed(0)
first, axes = pictures[0], (0, 1, 2)
moved = [
    image.random_rotation(first, 20, *axes),
    image.random_shift(first, 0.2, 0.3, *axes),
    image.random_shear(first, 20, *axes),
]
moved += [
    image.random_zoom(first, (0.5, 1), *axes),
    image.random_channel_shift(first, 9),
    image.random_brightness(first, (0, 1)),
]
probe.value("single images", [x[1] for x in moved])

for number, picture in enumerate(pictures):
    os.makedirs(os.path.join(folder, "ab"[number % 2]), exist_ok=True)
    image.save_img(os.path.join(folder, "ab"[number % 2], f"{number}.png"), picture)
generator = image.ImageDataGenerator(validation_split=0.4)
for options in [
    {"subset": "training", "seed": 2},
    {"class_mode": "binary", "color_mode": "grayscale", "shuffle": False},
]:
    batches = generator.flow_from_directory(folder, (2, 3), batch_size=2, **options)
    probe.value("folder", [batches.filenames, batches.classes, batches.class_indices, len(batches), next(batches)])

np.load = functools.partial(np.load, allow_pickle=True)  # TensorFlow 1.14 needs it.
texts = np.empty(6, object)
texts[:] = [rng.randint(1, 9, length).tolist() for length in (3, 1, 4, 2, 5, 2)]
paths = {name: os.path.join(folder, name + ".npz") for name in ("imdb", "reuters", "boston")}
np.savez(paths["imdb"], x_train=texts[:4], y_train=np.arange(4), x_test=texts[4:], y_test=np.arange(2))
np.savez(paths["reuters"], x=texts, y=np.arange(6))
np.savez(paths["boston"], x=rng.rand(5, 2), y=np.arange(5))
# These files are not the published ones, so Keras must not compare their hashes and fetch those.
for module in (datasets.imdb, datasets.reuters, datasets.boston_housing):
    inspect.unwrap(module.load_data).__globals__["get_file"] = lambda path, *args, **kwargs: path
for name, parts in [
    ("imdb", datasets.imdb.load_data(paths["imdb"], num_words=9, skip_top=2)),
    ("reuters", datasets.reuters.load_data(paths["reuters"], maxlen=5, start_char=None, oov_char=None, num_words=9)),
    ("boston", datasets.boston_housing.load_data(paths["boston"], 0.4)),
]:
    probe.value(name, [[x.tolist(), y.tolist()] for x, y in parts])
