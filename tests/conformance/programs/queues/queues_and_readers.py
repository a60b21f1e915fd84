"""Each kind of queue and reader, in one thread: order, shapes, closing, and the errors."""
import gzip

import tensorflow as tf

import probe

sess = tf.Session()
run = sess.run

for name, queue in [
    ("fifo", tf.FIFOQueue(9, tf.int32, [[]])),
    ("shuffle", tf.RandomShuffleQueue(9, 1, tf.int32, [], seed=3)),
]:
    run(queue.enqueue_many([list(range(8))]))
    probe.value(name, run(queue.dequeue()))
    probe.value(name + " batches", [run(queue.dequeue_many(n)) for n in (4, 0)])
    probe.raises(name + " negative", lambda: run(queue.dequeue_many(tf.placeholder_with_default(-1, []))))
    run(queue.close())
    probe.raises(name + " closed twice", lambda: run(queue.close()))
    probe.raises(name + " enqueue when closed", lambda: run(queue.enqueue(1)))
    probe.raises(name + " too few", lambda: run(queue.dequeue_many(4)))
    probe.value(name + " keeps them", run([queue.size(), queue.is_closed()]))
    probe.value(name + " rest", run(queue.dequeue_up_to(4)))
    probe.raises(name + " empty", lambda: run(queue.dequeue_up_to(4)))

padding = tf.PaddingFIFOQueue(5, [tf.float32, tf.string], [[None, None], [None]], names=["grid", "words"])
for grid, words in [([[1.0, 2.0]], ["a"]), ([[3.0], [4.0]], ["b", "c"])]:
    run(padding.enqueue({"grid": grid, "words": words}))
padded = padding.dequeue_many(2)
probe.value("padded", [run(padded), padded["grid"].shape.as_list(), padded["grid"].name])
probe.raises("a list for named components", lambda: padding.enqueue([[[1.0]], ["a"]]))

priority = tf.PriorityQueue(5, [tf.string], [[]])
run(priority.enqueue_many([[3, -1, 2], ["a", "b", "c"]]))
probe.value("priority", run(priority.dequeue_many(3)))

pair = [tf.FIFOQueue(3, tf.int32, [[2]]), tf.FIFOQueue(3, tf.int32, [[1]])]
index, anything = tf.placeholder(tf.int32, []), tf.placeholder(tf.int32)
chosen = tf.QueueBase.from_list(index, pair)
run(chosen.enqueue(anything), {index: 1, anything: [7]})
probe.value("from_list", [run([q.size() for q in pair]), run(chosen.dequeue(), {index: 1}), chosen.shapes[0].as_list()])
probe.raises("wrong shape in a run", lambda: run(pair[0].enqueue(anything), {anything: [1]}))
probe.raises("wrong static shape", lambda: pair[0].enqueue([[1, 2, 3]]))
probe.raises("partial shape", lambda: tf.FIFOQueue(3, tf.int32, [[None]]))
probe.raises("a batch without shapes", lambda: run(tf.FIFOQueue(3, tf.int32).dequeue_many(1)))

run(tf.FIFOQueue(1, tf.int32, shared_name="shared").enqueue(5))
probe.value("shared", run(tf.FIFOQueue(1, tf.int32, shared_name="shared").dequeue()))
probe.raises("shared unlike", lambda: run(tf.FIFOQueue(2, tf.int32, shared_name="shared").size()))

area = tf.contrib.staging.StagingArea([tf.int32], shapes=[[]])
value = tf.placeholder(tf.int32, [])
get, put = area.get(), area.put([value])
run(put, {value: 1})
probe.value("staged", [run([get, put], {value: 2})[0], run(area.peek(0)), run(area.size())])
run(area.clear())
probe.value("cleared", run(area.size()))

for path, contents in [("a.txt", b"head\r\na\rb\r\n\nc"), ("empty.txt", b""), ("b.txt", b"x\ny\n")]:
    with open(path, "wb") as file:
        file.write(contents)
with gzip.open("a.gz", "wb") as file:
    file.write(b"0123456789")
zipped = tf.python_io.TFRecordOptions(tf.python_io.TFRecordCompressionType.GZIP)
with tf.python_io.TFRecordWriter("records", zipped) as writer:
    writer.write(b"ab")
    writer.write(b"c")


def read_all(reader, most=None, paths=("a.txt", "empty.txt", "b.txt")):
    names = tf.FIFOQueue(9, tf.string, [[]])
    run(names.enqueue_many([list(paths)]))
    run(names.close())
    read = reader.read(names) if most is None else reader.read_up_to(names, most)
    counts, results = [reader.num_records_produced(), reader.num_work_units_completed()], []
    try:
        while True:
            results.append([list(run(read)), run(counts)])
    except tf.errors.OutOfRangeError:
        return results


probe.value("lines", read_all(tf.TextLineReader()))
probe.value("lines by twos", read_all(tf.TextLineReader(skip_header_lines=1), 2))
probe.value("fixed", read_all(tf.FixedLengthRecordReader(3, 1, 2)))
probe.value("overlapping", read_all(tf.FixedLengthRecordReader(3, 1, 1, hop_bytes=2)))
probe.value("gaps", read_all(tf.FixedLengthRecordReader(2, hop_bytes=4, encoding="GZIP"), paths=["a.gz"]))
probe.value("records", read_all(tf.TFRecordReader(options=zipped), paths=["records"]))
probe.value("names", read_all(tf.IdentityReader(), 3))
whole = tf.WholeFileReader()
probe.value("whole files", read_all(whole))
state = run(whole.serialize_state())
run(whole.reset())
probe.value("reset", [state, run(whole.num_records_produced())])
run(whole.restore_state(state))
probe.value("restored", run(whole.num_records_produced()))
probe.raises("a state that is none", lambda: run(whole.restore_state(b"\xff")))
probe.raises("no state", lambda: run(tf.TextLineReader().serialize_state()))
probe.raises("missing file", lambda: read_all(whole, paths=["missing"]))
probe.raises("not records", lambda: read_all(tf.TFRecordReader(), paths=["a.txt"]))
