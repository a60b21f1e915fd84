"""Writes the first inputs of each libFuzzer target into a folder of its name. Each starts with its target's options."""

import argparse
import io
import os
import tempfile
from pathlib import Path

import numpy as np
from graph_seeds import graph_seeds
from PIL import Image

import graphmill.v1 as tf

DTYPES = [tf.float16, tf.float32, tf.float64, tf.complex64, tf.int8, tf.int32, tf.int64, tf.uint8, tf.bool]


def run(tensors):
    with tf.Session() as session:
        return session.run(tensors)


def values_of_each_dtype():
    return [
        *(np.arange(6).reshape(2, 3).astype(dtype.as_numpy_dtype) for dtype in DTYPES),
        np.array([b"a", b"", b"bc"]),
    ]


def checkpoint_seeds():
    def sliced(dtype, axis):
        partitioner = tf.fixed_size_partitioner(2, axis)
        return [tf.get_variable("net/parts", [4, 3], dtype, tf.zeros_initializer(), partitioner=partitioner)]

    models = [lambda value=value: [tf.Variable(value, name="weights")] for value in values_of_each_dtype()]
    models += [lambda: sliced(tf.float32, 0), lambda: sliced(tf.int64, 1), lambda: [tf.Variable(n) for n in (1, "a")]]
    for model in models:
        with tf.Graph().as_default(), tf.Session() as session:
            variables = model()
            session.run(tf.global_variables_initializer())
            yield b"\0" + bundle(tf.train.Saver(variables).save(session, "v2", write_meta_graph=False))
            old = tf.train.Saver(variables, write_version=tf.train.SaverDef.V1)
            yield b"\1" + Path(old.save(session, "v1", write_meta_graph=False)).read_bytes()
    with tf.Graph().as_default(), tf.Session() as session:
        objects = tf.train.Checkpoint(weights=tf.Variable([1.0], use_resource=True))
        session.run(tf.global_variables_initializer())
        yield b"\0" + bundle(objects.save("objects"))
    yield b"\2" + Path("checkpoint").read_bytes()


def bundle(prefix):
    return Path(f"{prefix}.index").read_bytes() + Path(f"{prefix}.data-00000-of-00001").read_bytes()


def example():
    """Its keys hold a string, floats and integers, in the order of the target's dtypes."""
    lists = {"a": {"bytes_list": {"value": [b"x", b""]}}, "b": {"float_list": {"value": [1, 2]}}}
    lists["c"] = {"int64_list": {"value": [-1, 300]}}
    steps = {key: {"feature": [feature] * 2} for key, feature in lists.items()}
    return tf.train.SequenceExample(
        context={"feature": lists}, feature_lists={"feature_list": steps}
    ).SerializeToString()


def example_seeds():
    forms = 6
    for form in range(forms):
        options = bytes(form + forms * dtype for dtype in range(3))
        yield from (options + example(), options + b"||||".join([example(), b"", example()]))


def record_seeds():
    repairs, packs, fixed_length = 1, 2, 4
    files = []
    for compression in ("", "ZLIB", "GZIP"):
        with tf.io.TFRecordWriter("records", compression) as writer:
            for record in (example(), b"", b"a" * (70_000 if compression else 300)):  # More than a reader's buffer.
                writer.write(record)
                writer.flush()
        files.append(Path("records").read_bytes())
    with tf.summary.FileWriter("events") as writer:
        writer.add_summary(run(tf.summary.scalar("loss", 1.0)), 1)
    events = next(Path("events").iterdir()).read_bytes()
    for number, file in enumerate(files):
        yield from (bytes([number, flags]) + joined for flags in (0, fixed_length) for joined in (file, file + file))
        yield from (bytes([number, repairs | packs]) + plain for plain in (files[0], events))


def csv_seeds():
    columns = bytes([3, 1, 2, 5, 7])  # Four: string, int32, int64 and float32.
    text = b'name,1,2,3.5\r\n"a ""b""\nc",-4,,1e9\n\nNA,7,NA,inf'
    for flags in range(64):
        yield bytes([flags]) + columns + (text.replace(b",", b"\t") if flags & 32 else text)
    yield bytes([0, 0, 9]) + b"\xef\xbb\xbf1.5\r\r2.5\r"


def wav_seeds():
    for channels in (1, 2):
        yield b"\0" + run(tf.audio.encode_wav(np.linspace(-1, 1, 12, dtype=np.float32).reshape(-1, channels), 8000))
    for mode in ("1", "L", "RGB", "RGBA"):  # graphmill writes no BMP.
        file = io.BytesIO()
        Image.new(mode, (5, 3)).save(file, "BMP")
        yield b"\1\0" + file.getvalue()
    for value in values_of_each_dtype():
        yield b"\2" + run(tf.serialize_tensor(value))
        yield b"\2" + tf.make_tensor_proto(value.ravel()[:1], shape=[4]).SerializeToString()


SEEDS = {
    "checkpoints": checkpoint_seeds,
    "csv": csv_seeds,
    "examples": example_seeds,
    "graphs": graph_seeds,
    "records": record_seeds,
    "wav": wav_seeds,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("targets", nargs="+", choices=SEEDS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for target in arguments.targets:
            folder = arguments.folder / target
            folder.mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(SEEDS[target]()):
                (folder / f"seed_{number}").write_bytes(seed)


if __name__ == "__main__":
    main()
