"""tf.test: the assertions' verdicts, the sessions and seeds of a test, and the gradient checker."""

import collections
import contextlib
import io
import os
import random
import sys
import unittest

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import test_util
from tensorflow.python.platform import googletest, test

import probe

Pair = collections.namedtuple("Pair", "a b")
nan = float("nan")


def verdicts(case, name, *calls):
    for index, arguments in enumerate(calls):
        probe.raises("{} {}".format(name, index), lambda: getattr(case, "assert" + name)(*arguments))


def graph_of(*values, **options):
    with tf.Graph().as_default() as graph:
        for name, value in values:
            tf.constant(value, name=name, **options)
    return graph.as_graph_def()


class Assertions(tf.test.TestCase):
    def test_arrays(self):
        c = tf.constant([1.0, 2.0])
        verdicts(
            self,
            "AllClose",
            ([nan], [nan]),
            (1, [1, 1]),
            (c, [1, 2]),
            (c, [1, 2.00001]),
            (0, 1, 1, 0),
            (1, 0, 1, 0),
            ({"a": 1}, {"a": 1, "b": 2}),
            ({"a": 1}, [1]),
            (Pair(1, 2), {"a": 1, "b": 2}),
            (Pair(1, 2), Pair(1, 3)),
            ([[1], [1, 2]], [[1], [1, 2]]),
            ([[1], [1, 2]], [[1], [1, 3]]),
            ([{"a": c}], [{"a": [1, 2]}]),
            ([], []),
        )
        verdicts(
            self,
            "AllEqual",
            ([nan], [nan]),
            (1, [1]),
            (["a"], [b"a"]),
            (tf.constant(["a"]), [b"a"]),
            (c.shape, [2]),
            (c, [1, 3]),
            ([None, 1], [None, 1]),
            ([[1], [1, 2]], [[1], [1, 2]]),
            (range(2), [0, 1]),
        )
        verdicts(
            self,
            "AllCloseAccordingToType",
            (np.float16(1), 1.0005),
            (1.0, 1.0005),
            (np.float32(1), 1.05, 0, 0, 0.1),
            (1.0, 1.05, 0, 0, 0.1),
        )
        verdicts(self, "NotAllClose", ([1], [1, 2]), (1, 1))
        verdicts(self, "Near", (nan, nan, 1), (1, 2, 1), (1, 2, 0.9), (np.inf, np.inf, 1))
        verdicts(self, "ArrayNear", ([1], [1, 2], 1), ([1, 2], [1, 3], 1), ([1, 2], [1, 4], 1))
        verdicts(self, "NDArrayNear", (np.zeros(2), np.ones(2), 1.2), (np.zeros(2), np.ones(2), 1.5))
        for name in ["AllGreater", "AllGreaterEqual", "AllLess", "AllLessEqual"]:
            verdicts(self, name, ([nan], 0), (c, 0), (c, 1), (c, 2), (c, 3))
        verdicts(
            self, "AllInRange", ([nan], 0, 1), (c, 1, 2), (c, 1, 2, True), (c, 1, 2, False, True), (c, 0, 3, True, True)
        )
        verdicts(self, "AllInSet", ([1, 2], {1, 2, 3}), ([1, 4], (1, 2)))
        verdicts(self, "DTypeEqual", (c, np.float32), (c, np.float64))
        verdicts(self, "ShapeEqual", (np.zeros(2), c), (np.zeros(3), c), ([1, 2], c), (np.zeros(2), np.zeros(2)))

    def test_graphs(self):
        node = tf.NodeDef(name="a")
        verdicts(self, "DeviceEqual", ("cpu:0", "/device:CPU:0"), (None, ""), ("cpu:0", "gpu:0"))
        verdicts(
            self,
            "ProtoEquals",
            ('name: "a"', node),
            ('name: "b"', node),
            (3, node),
            (node, node),
            ("f: 0.1000001", tf.AttrValue(f=0.1)),
            ("f: 0.10001", tf.AttrValue(f=0.1)),
            ('attr { key: "k" value { i: 1 } }', tf.NodeDef(attr={"k": tf.AttrValue(i=2)})),
        )
        verdicts(self, "ProtoEqualsVersion", ("", graph_of()), ('node { name: "a" }', graph_of()))
        one = graph_of(("a", 1), ("b", 2))
        for index, other in enumerate(
            [graph_of(("b", 2), ("a", 1)), graph_of(("a", 1), ("b", 3)), graph_of(("a", 1)), 3]
        ):
            probe.raises("graphs {}".format(index), lambda: tf.test.assert_equal_graph_def(one, other))
        probe.value(
            "node", [test_util.get_node_def_from_graph("b", one).op, test_util.get_node_def_from_graph("c", one)]
        )
        graph = tf.constant(1, name="k").graph
        probe.value("ops", list(test_util.assert_ops_in_graph({"k": "Const"}, graph)))
        probe.raises("other op", lambda: test_util.assert_ops_in_graph({"k": "Add"}, graph))

    def test_errors(self):
        check = tf.Assert(False, ["too hot"])

        def expect(pattern, fetch):
            with self.assertRaisesOpError(pattern):
                self.evaluate(fetch)

        for pattern in ["too h.t", "cold", lambda error: "hot" in error.message, lambda error: False]:
            probe.raises("op error", lambda: expect(pattern, check))
        probe.raises("no error", lambda: expect("", tf.no_op()))
        thread = self.checkedThread(lambda x: 1 / x, [0])
        thread.start()
        probe.raises("thread", thread.join)


class Surroundings(test.TestCase):
    def test_seeds_and_folders(self):
        probe.value("seeds", [tf.get_default_graph().seed, random.random(), np.random.rand()])
        probe.value("new graph", len(tf.get_default_graph().get_operations()))
        folder = self.get_temp_dir()
        probe.value(
            "folder",
            [os.listdir(folder), folder == self.get_temp_dir(), os.path.dirname(folder) == googletest.GetTempDir()],
        )
        with self.captureWritesToStream(sys.stderr) as written:
            os.write(2, b"hello")
        probe.value("captured", written.contents())
        probe.value("gpu", [tf.test.is_gpu_available(), tf.test.gpu_device_name(), tf.test.is_built_with_cuda()])
        with tf.test.mock.patch.dict(os.environ, TEST_SRCDIR="/src"):
            probe.value("source", tf.test.test_src_dir_path("a"))

    def test_sessions(self):
        v = tf.Variable(3)
        self.evaluate(v.initializer)
        for name in ["cached_session", "test_session", "session"]:
            with getattr(self, name)() as session:
                probe.raises(name + " shares state", v.eval)
                probe.value(name + " device", tf.constant(1).device)
            probe.raises(name + " stays open", lambda: session.run([]))
            with getattr(self, name)(use_gpu=True), test_util.device(use_gpu=True):
                probe.value(name + " on any device", tf.constant(1).device)
        probe.raises("another graph", lambda: self.cached_session(graph=tf.Graph()).__enter__())
        with self.test_session(graph=tf.Graph()):
            probe.value("own graph", tf.global_variables())

    def test_stubs(self):
        class Thing(object):
            size = 1

        thing = Thing()
        with tf.test.StubOutForTesting() as stubs:
            stubs.Set(Thing, "size", 2)
            stubs.SmartSet(thing, "size", 3)
            sizes = [thing.size]
            stubs.SmartUnsetAll()
            sizes.append(thing.size)
        probe.value("stubs", sizes + [thing.size])

    def test_gradients(self):
        x, scale = tf.constant([[1.0, 2.0], [3.0, 4.0]], tf.float64), tf.placeholder(tf.float64)
        z, v, empty = tf.constant([1 + 2j, 3j]), tf.Variable([1.0, 2.0]), tf.zeros([0, 2])
        wrong = x + tf.stop_gradient(x * x)
        with self.cached_session():
            probe.value(
                "random start",
                tf.test.compute_gradient(x, [2, 2], tf.sin(x)[0] * scale, [2], extra_feed_dict={scale: 2}),
            )
            probe.value("complex", tf.test.compute_gradient(z, [2], z * z, [2], np.array([1 + 2j, 3j])))
            probe.value(
                "rows",
                tf.test.compute_gradient(
                    [v], [[2]], tf.gather(v, [1, 1]), [2], delta=0.25, init_targets=[v.initializer]
                ),
            )
            probe.value("empty", tf.test.compute_gradient(empty, [0, 2], empty * 2, [0, 2]))
            probe.value("error", tf.test.compute_gradient_error(x, [2, 2], wrong, [2, 2], np.ones([2, 2])))
            probe.raises("unconnected", lambda: tf.test.compute_gradient(x, [2, 2], v * 2, [2]))
            probe.raises("wrong start", lambda: tf.test.compute_gradient(x, [2, 2], x * x, [2, 2], np.ones(3)))

    def test_benchmarks(self):
        printed = io.StringIO()
        with self.session() as session, contextlib.redirect_stdout(printed):
            figures = tf.test.Benchmark().run_op_benchmark(session, tf.no_op(), min_iters=3, name="idle", mbs=2)
        probe.value(
            "benchmark", [figures["iters"], figures["throughput"] * figures["wall_time"], "idle" in printed.getvalue()]
        )
        probe.value("config", tf.test.benchmark_config().graph_options.rewrite_options.dependency_optimization)


ran = set()


@test_util.run_all_in_graph_and_eager_modes
class InBothModes(test_util.TensorFlowTestCase):
    def test_has_a_session(self):
        if not tf.executing_eagerly():
            ran.add("both {}".format(tf.constant(2).eval()))


class Decorated(test_util.TensorFlowTestCase):
    test_deprecated = test_util.run_deprecated_v1(lambda self: ran.add("deprecated"))
    test_graph_mode = test_util.deprecated_graph_mode_only()(lambda self: ran.add("graph mode"))
    test_v1 = test_util.run_v1_only("why")(lambda self: ran.add("v1"))
    test_v2 = test_util.run_v2_only(lambda self: ran.add("v2"))
    test_gpu = test_util.run_gpu_only(lambda self: ran.add("gpu"))
    test_xla = test_util.disable_xla("why")(lambda self: ran.add("xla"))
    test_skipped = test_util.skip_if(lambda: True)(lambda self: ran.add("skipped"))
    test_not_skipped = test_util.skip_if(False)(lambda self: ran.add("not skipped"))

    def test_forgotten_thread(self):
        self.checkedThread(lambda: None).start()


result = unittest.TestResult()
unittest.defaultTestLoader.loadTestsFromModule(sys.modules[__name__]).run(result)
assert not result.errors, result.errors[0][1]
probe.value("failed", [case.id() for case, _ in result.failures])
probe.value("counts", [result.testsRun, len(result.skipped)])
probe.value("ran", sorted(ran))
