"""Prints how many threads work on a large product."""

import os

import horovod.tensorflow as hvd
import tensorflow as tf

hvd.init()
square = tf.random_normal([512, 512])
before = len(os.listdir("/proc/self/task"))
tf.Session().run(square @ square)
count = len(os.listdir("/proc/self/task")) - before + 1
print(f"{count}\n", end="")  # One write, or the ranks' lines may mix.
