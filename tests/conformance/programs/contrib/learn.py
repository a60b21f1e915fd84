"""MNIST from made-up files, CSV data sets, and vocabularies."""

import gzip
import struct

import numpy as np
import tensorflow as tf
from _support import numbers, report
from tensorflow.contrib import learn
from tensorflow.examples.tutorials.mnist import input_data, mnist

import probe

random = np.random.RandomState(0)
for part, count in [("train", 7), ("t10k", 2)]:
    for kind, shape in [("images-idx3", (count, 2, 3)), ("labels-idx1", (count,))]:
        with gzip.open("%s-%s-ubyte.gz" % (part, kind), "wb") as file:
            file.write(struct.pack(">%dI" % (len(shape) + 1), 2048 + len(shape), *shape))
            file.write(random.randint(0, 10, shape).astype(np.uint8).tobytes())
for options in [{"one_hot": True}, {"dtype": tf.uint8, "reshape": False}]:
    data = input_data.read_data_sets(".", validation_size=2, seed=3, **options)
    probe.value("parts", [(part.images, part.labels, part.num_examples) for part in data])
    probe.value("batches", [(data.train.next_batch(3), data.train.epochs_completed) for _ in range(5)])
probe.raises("validation", lambda: input_data.read_data_sets("."))
with open("t10k-labels-idx1-ubyte.gz", "rb") as file:
    probe.raises("magic", lambda: learn.datasets.mnist.extract_images(file))
probe.value("fake", input_data.read_data_sets(".", True, True).test.next_batch(1, fake_data=True)[1])

logits = mnist.inference(numbers(2, mnist.IMAGE_PIXELS), 3, 4)
loss = mnist.loss(logits, [1, 2])
mnist.training(loss, 0.1)
report("tutorial", [loss, mnist.evaluation(logits, [1, 2])], loss)

with open("a.csv", "w") as file:
    file.write("2,2,9\n1.5,2,0\n3,4,1\n")
probe.value("header", learn.datasets.base.load_csv_with_header("a.csv", np.int32, np.float32))
probe.value("no header", learn.datasets.base.load_csv_without_header("a.csv", np.float64, np.float32, 0))

TEXTS = ["b a c a, it's", "HTTPServer CamelCase b c d-e a", ""]
for least in (0, 1):
    processor = learn.preprocessing.VocabularyProcessor(6, least)
    rows = list(processor.fit_transform(TEXTS))
    processor.save("vocab")
    restored = learn.preprocessing.VocabularyProcessor.restore("vocab")
    probe.value("words", [rows, len(restored.vocabulary_), list(restored.reverse(restored.transform(["a z"])))])
kinds = [processor, processor.vocabulary_]
probe.value("pickled form", [[type(each).__module__, sorted(vars(each))] for each in kinds])
probe.value("pickled tokenizer", processor._tokenizer.__module__)
processor = learn.preprocessing.ByteProcessor(3)
probe.value("bytes", [list(processor.fit_transform(["ab", "abcd"])), list(processor.reverse(np.array([[97, 0]])))])
ROWS = [["a", "b"], ["b", float("nan")], ["b", "c"], ["d", "c"]]
for options in [{}, {"share": True}, {"min_frequency": 1}]:
    probe.value("categories", list(learn.preprocessing.CategoricalProcessor(**options).fit_transform(ROWS)))
