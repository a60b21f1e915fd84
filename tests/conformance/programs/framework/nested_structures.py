"""tf.nest: the order of leaves, the containers that come back, and which structures count as the same."""
import collections

import tensorflow as tf

import probe

nest = tf.nest
Point = collections.namedtuple("Point", "x y")
Twin = collections.namedtuple("Point", "x y")
structure = {"b": [1, (2, None)], "a": Point("text", b"bytes"), "c": collections.OrderedDict([("z", 3), ("y", [])])}

probe.value("flatten", [nest.flatten(each) for each in (structure, None, "ab", range(2), [])])
probe.value("is_nested", [nest.is_nested(each) for each in ([], {}, (), "ab", b"ab", 1, tf.TensorShape([1]))])
packed = nest.pack_sequence_as(structure, list(range(6)))
probe.value("pack", [repr(packed["a"]), repr(packed["b"]), list(packed), type(packed["c"]).__name__, packed["c"]])
probe.value("pack a leaf", nest.pack_sequence_as("leaf", [4]))
probe.value("map", repr(nest.map_structure(lambda a, b: a + b, [1, Point(2, 3)], [10, Point(20, 30)])))
probe.value("map across types", repr(nest.map_structure(max, (1, 5), [3, 2], check_types=False)))

for name, action in [
    ("too many leaves", lambda: nest.pack_sequence_as([1], [1, 2])),
    ("too few leaves", lambda: nest.pack_sequence_as([1, 2], [1])),
    ("leaves not in a list", lambda: nest.pack_sequence_as([1], 1)),
    ("list and tuple", lambda: nest.assert_same_structure([1], (1,))),
    ("named and plain tuple", lambda: nest.assert_same_structure(Point(1, 2), (1, 2))),
    ("twin named tuples", lambda: nest.assert_same_structure(Point(1, 2), Twin(1, 2))),
    ("two kinds of dict", lambda: nest.assert_same_structure({"a": 1}, collections.OrderedDict(a=1))),
    ("other keys", lambda: nest.assert_same_structure({"a": 1}, {"b": 1})),
    ("other depth", lambda: nest.assert_same_structure([[1]], [1])),
    ("other length", lambda: nest.map_structure(max, [1], [1, 2])),
    ("no function", lambda: nest.map_structure(1, [1])),
    ("no structure", lambda: nest.map_structure(abs)),
    ("unknown keyword", lambda: nest.map_structure(abs, [1], strict=True)),
]:
    probe.raises(name, action)
