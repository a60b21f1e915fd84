"""K-means clustering as a graph."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value

_COSINE, _SQUARED_EUCLIDEAN = "cosine", "squared_euclidean"
_RANDOM, _PLUS_PLUS = "random", "kmeans_plus_plus"
for _name, _value in (
    ("COSINE_DISTANCE", _COSINE),
    ("SQUARED_EUCLIDEAN_DISTANCE", _SQUARED_EUCLIDEAN),
    ("RANDOM_INIT", _RANDOM),
    ("KMEANS_PLUS_PLUS_INIT", _PLUS_PLUS),
):
    export_value(_value, f"contrib.factorization.{_name}")


def _squared_distances(points: Any, centres: Any) -> Any:
    lengths = tf.reduce_sum(tf.square(points), 1, keepdims=True) + tf.reduce_sum(tf.square(centres), 1)
    return lengths - 2 * tf.matmul(points, centres, transpose_b=True)


@export("contrib.factorization.KMeans")
class KMeans:
    """Clusters the rows of a tensor, or of a list of them.

    `initial_clusters` is "random", "kmeans_plus_plus", the centres, or a function of the inputs and their number.
    """

    def __init__(
        self,
        inputs: Any,
        num_clusters: Any,
        initial_clusters: Any = _RANDOM,
        distance_metric: str = _SQUARED_EUCLIDEAN,
        use_mini_batch: bool = False,
        *,
        random_seed: int = 0,
    ) -> None:
        if isinstance(initial_clusters, str) and initial_clusters not in (_RANDOM, _PLUS_PLUS):
            raise ValueError(f"initial_clusters may be {_RANDOM!r} or {_PLUS_PLUS!r}, but not {initial_clusters!r}.")
        if distance_metric not in (_COSINE, _SQUARED_EUCLIDEAN):
            raise ValueError(f"distance_metric must be {_COSINE!r} or {_SQUARED_EUCLIDEAN!r}, not {distance_metric!r}.")
        self._inputs = inputs if isinstance(inputs, list) else [inputs]
        self._num_clusters, self._initial_clusters = num_clusters, initial_clusters
        self._is_cosine, self._use_mini_batch = distance_metric == _COSINE, use_mini_batch
        self._seed = random_seed

    def _normalized(self, rows: Any) -> Any:
        return tf.nn.l2_normalize(rows, 1) if self._is_cosine else tf.convert_to_tensor(rows)

    def _spread_out(self, points: Any) -> Any:
        """Draws each centre with a chance in proportion to its squared distance from the earlier ones."""

        def add_one(number: Any, chosen: Any, nearest: Any) -> Any:
            index = tf.random.categorical(tf.log(nearest + 1e-30)[None], 1, tf.int32, self._seed)[0, 0]
            distances = tf.reduce_sum(tf.squared_difference(points, points[index]), 1)
            nearest = tf.where(number > 0, tf.minimum(nearest, distances), distances)
            return number + 1, chosen.write(number, index), nearest

        start = (0, tf.TensorArray(tf.int32, self._num_clusters), tf.ones_like(points[:, 0]))
        return tf.gather(
            points, tf.while_loop(lambda number, *_: number < self._num_clusters, add_one, start)[1].stack()
        )

    def _first_centres(self, points: Any) -> Any:
        given = self._initial_clusters
        if not isinstance(given, str):
            return self._normalized(given(self._inputs, self._num_clusters) if callable(given) else given)
        message = "KMeans draws its centres from one batch, which must have at least num_clusters rows."
        with tf.control_dependencies(
            [tf.assert_greater_equal(tf.shape(points)[0], self._num_clusters, message=message)]
        ):
            points = tf.identity(points)
        if given == _PLUS_PLUS:
            return self._spread_out(points)
        return tf.random_shuffle(points, self._seed)[: self._num_clusters]

    def _training_step(self, points: Any, nearest: Any, centres: Any) -> Any:
        sums = tf.unsorted_segment_sum(points, nearest, self._num_clusters)
        counts = tf.unsorted_segment_sum(tf.ones_like(points[:, :1]), nearest, self._num_clusters)
        if not self._use_mini_batch:
            return tf.assign(centres, self._normalized(sums / (counts + 1e-6)))
        seen = tf.Variable(tf.ones([self._num_clusters], tf.int64))
        totals = tf.cast(tf.assign_add(seen, tf.cast(counts[:, 0], tf.int64)), sums.dtype)[:, None]
        return tf.assign_add(centres, (sums - counts * centres) / totals).op

    def training_graph(self) -> tuple[Any, ...]:
        """Returns three sequences by input, then whether there are centres, the op that draws them, and a step.

        The sequences hold each row's distances to all centres, its nearest centre, and its distance to that.
        """
        nothing = tf.placeholder_with_default([], None)
        centres = tf.get_variable("clusters", initializer=nothing, validate_shape=False, use_resource=False)
        is_ready = tf.get_variable("initialized", initializer=False, dtype=tf.bool, trainable=False)
        shards = [self._normalized(shard) for shard in self._inputs]
        points = tf.concat(shards, 0)

        def draw() -> Any:
            with tf.control_dependencies([tf.assign(centres, self._first_centres(points), validate_shape=False)]):
                return tf.identity(tf.assign(is_ready, True))

        # Between unit vectors, half the squared distance is one minus the cosine.
        factor = 0.5 if self._is_cosine else 1.0
        distances = [factor * _squared_distances(shard, self._normalized(centres)) for shard in shards]
        nearest = tuple(tf.argmin(each, 1) for each in distances)
        scores = tuple(tf.reduce_min(each, 1) for each in distances)
        initialize = tf.cond(is_ready, lambda: tf.constant(True), draw).op
        return (
            distances,
            nearest,
            scores,
            is_ready,
            initialize,
            self._training_step(points, tf.concat(nearest, 0), centres),
        )
