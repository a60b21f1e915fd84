"""TensorShape and Dimension: arithmetic, comparison, slicing and merging when sizes or the rank are unknown."""
import copy
import pickle

import numpy as np
import tensorflow as tf

import probe

Dim, Shape = tf.Dimension, tf.TensorShape
three, unknown = Dim(3), Dim(None)
partial, anything = Shape([2, None, 4]), Shape(None)


def report(name, *results):
    probe.value(name, " | ".join(map(repr, results)))


report("construction", Dim("3"), Dim(3.0), Dim(three), Shape(3), Shape([]), Shape(np.array([1, 2])), Shape(partial))
report("text", str(unknown), str(partial), str(anything), str(Shape([3])), str(Shape([])), "%d" % three)
report("arithmetic", three + 1, 1 + three, 5 - three, three * three, three // 2, 7 // three, three % 2, 7 % three)
report("unknown arithmetic", unknown + 1, 2 * unknown, three + None, unknown // 2)
report("as an integer", int(three), [0] * three, three * "a", np.zeros(Shape([2, 3])).shape, np.prod(Shape([2, 3])))
report("comparison", three == 3, three != 3, three < 4, three >= 4, three == "a", three == -1, three == 3.5)
report("unknown comparison", unknown == unknown, unknown != 3, three < unknown, bool(unknown), bool(Dim(0)))
report("equality", Shape([1, 2]) == [1, 2], partial == [2, None, 4], partial != [2, 3, 4], anything == Shape(None))
report("indexing", partial[0], partial[-2], partial[1:], partial[::-1], list(partial), partial.as_list())
report("indexing unknown", anything[0], anything[1:], anything[1:3], anything[:2], anything[-2:-1], anything.dims)
report("sizes", partial.ndims, anything.rank, partial.num_elements(), Shape([]).num_elements(), len(partial))
report("truth", bool(anything), bool(Shape([])), partial.is_fully_defined(), Shape([]).is_fully_defined())
report("merging", partial.merge_with([None, 3, 4]), anything.merge_with(partial), unknown.merge_with(3))
report("compatibility", *[partial.is_compatible_with(other) for other in (None, [2, 9, 4], [3, 9, 4], [2, 9])])
report("relaxing", *[partial.most_specific_compatible_shape(other) for other in ([2, 3, 5], [2], None)])
report("joining", partial.concatenate([5]), partial.concatenate(anything), anything.concatenate([1]))
report("ranks", anything.with_rank(2), partial.with_rank_at_least(3), anything.with_rank_at_most(1))
report("protos", Shape(partial.as_proto()), Shape(anything.as_proto()), Shape(Shape([]).as_proto()))
report("copies", pickle.loads(pickle.dumps(partial)), copy.deepcopy(anything))
report("helpers", tf.dimension_value(three), tf.dimension_value(None), tf.dimension_at_index(anything, 1))

for name, action in [
    ("negative size", lambda: Shape([-1])),
    ("fractional size", lambda: Dim(2.5)),
    ("dtype as a size", lambda: Dim(tf.float32)),
    ("string as a shape", lambda: Shape("ab")),
    ("nested list", lambda: Shape([[1]])),
    ("unknown as an integer", lambda: int(unknown)),
    ("true division", lambda: three / 2),
    ("negative difference", lambda: three - 5),
    ("hash", lambda: hash(partial)),
    ("index past the rank", lambda: partial[3]),
    ("length of unknown", lambda: len(anything)),
    ("list of unknown", anything.as_list),
    ("stepping through unknown", lambda: anything[::2]),
    ("inequality of unknown", lambda: partial != anything),
    ("clashing sizes", lambda: partial.merge_with([3, 3, 4])),
    ("clashing dimensions", lambda: three.merge_with(4)),
    ("other rank", lambda: partial.with_rank(2)),
    ("rank too low", lambda: partial.with_rank_at_least(4)),
    ("rank too high", lambda: partial.with_rank_at_most(2)),
    ("ranks differ", lambda: partial.assert_same_rank([1])),
    ("not fully defined", partial.assert_is_fully_defined),
]:
    probe.raises(name, action)
