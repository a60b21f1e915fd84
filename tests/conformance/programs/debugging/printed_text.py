"""The text that tf.Print, tf.print, tf.strings.format and a failed assertion make of tensors."""

import collections
import os
import sys
import tempfile

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
cube = tf.constant(np.arange(24).reshape(2, 3, 4))
pair = tf.constant([1, 2])
values = [
    np.float32([1 / 3, 1e-7, 1e10, 123456.789, np.nan, -np.inf, 2, 100000, 1234567]),
    np.float64([1 / 3, 0.1, 1e100]),
    np.float16([0.1]),
    [True, False],
    np.int8([-3, 65]),
    ["a b", "q\"\n'\\\xe9"],
    np.zeros([0, 2]),
    "text",
    2.5,
]
values = [tf.constant(value) for value in values]


def written(result, descriptor=2, runs=1):
    sess.run(pair)  # Whatever a session says when it starts is not under test.
    with tempfile.TemporaryFile() as capture:
        saved = os.dup(descriptor)
        os.dup2(capture.fileno(), descriptor)
        for _ in range(runs):
            sess.run(result)
        os.dup2(saved, descriptor)
        os.close(saved)
        capture.seek(0)
        return capture.read()


def failure(assertion):
    try:
        sess.run(assertion)
    except tf.errors.InvalidArgumentError as error:
        return error.message[error.message.index("assertion failed") :].splitlines()[0]


for limit in (None, 0, 1, 4, 5, 12, 13, -1):
    probe.value("Assert", failure(tf.Assert(False, [cube, cube[0], cube[0, 0], 5], limit)))
probe.value("assert_less", failure(tf.assert_less(pair, 2, message="too big")))
probe.value("Print", written(tf.Print(1, values, "values: ", summarize=20)))
probe.value("Print nothing", written(tf.Print(1, [], "here")))
probe.value("Print twice", written(tf.Print(1, [cube], first_n=2), runs=4))
x = tf.constant(3.0)
probe.value("Print's gradient", sess.run(tf.gradients(tf.square(tf.Print(x, [x])), x)))

for limit in (1, 2, 3, -1):
    probe.value("print", written(tf.print(cube, tf.range(7), tf.reshape(cube, [4, 3, 1, 2]), summarize=limit)))
variable = tf.Variable([3.0, 4.0])
sess.run(variable.initializer)
point = collections.namedtuple("Point", "y x")(pair, 1)
for inputs in [
    values,
    [],
    ["text"],
    [tf.constant("text")],
    [{"b": pair * 2, "a": [tf.constant("s"), "u", 1.5, None]}, (pair,), point, variable, np.arange(3), b"bytes"],
    ["{", pair, "}", "{} %s {_}", pair],
    [[pair] * 14],
]:
    probe.value("print", written(tf.print(*inputs)))
probe.value("print to stdout", written(tf.print("a", pair, sep="|", end="!", output_stream=sys.stdout), 1))
written(tf.print(pair, output_stream="file://" + os.path.abspath("log.txt")), runs=2)
with open("log.txt") as log:
    probe.value("print to a file", log.read())
probe.raises("no folder", lambda: sess.run(tf.print(pair, output_stream="file://" + os.path.abspath("no/log.txt"))))
probe.raises("no such stream", lambda: tf.print(pair, output_stream="stdout"))
probe.raises("no such option", lambda: tf.print(pair, flush=True))

texts = [tf.strings.format("a {} b", pair), tf.strings.format("<%><%>", [pair, "s"], "%"), tf.strings.format("a", [])]
probe.value("format", sess.run(texts))
probe.raises("too few inputs", lambda: tf.strings.format("{} {}", [pair]))
