"""Changes how often each class occurs in a dataset."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._data import experimental
from graphmill.v1._data.dataset import Dataset, Function
from graphmill.v1._data.sources import uniform_numbers
from graphmill.v1._data.transformations import Transformation, scan
from graphmill.v1._exports import export
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

# Counting starts from this, so that the first few elements do not decide a class's share.
_PRIOR_COUNT = 10


@export(*experimental("rejection_resample"))
def rejection_resample(
    class_func: Function, target_dist: TensorLike, initial_dist: TensorLike | None = None, seed: Any = None
) -> Transformation:
    """Drops elements at random so that the classes have the shares `target_dist`, and gives (class, element) pairs.

    Without `initial_dist`, the shares in the input are counted along the way.
    """

    def transform(dataset: Dataset) -> Dataset:
        target = tf.cast(target_dist, tf.float64)

        def classify(*parts: Any) -> Any:
            return class_func(*parts), parts if type(dataset._spec) is tuple else parts[0]

        def judge(shares: Tensor, drawn: Any) -> Any:
            pair, chance = drawn
            if initial_dist is None:
                shares += tf.one_hot(pair[0], tf.size(shares), dtype=tf.float64)
            wanted = tf.div_no_nan(target, shares)
            return shares, (pair, chance * tf.reduce_max(wanted) < wanted[pair[0]])

        shares = _PRIOR_COUNT * tf.ones_like(target) if initial_dist is None else tf.cast(initial_dist, tf.float64)
        judged = Dataset.zip((dataset.map(classify), uniform_numbers(seed))).apply(scan(shares, judge))
        return judged.filter(lambda _, is_kept: is_kept).map(lambda pair, _: pair)

    return transform
