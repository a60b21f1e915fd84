"""Running a model's predictions over its input."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from graphmill import v1 as tf


def chosen_predictions(predictions: Any, keys: Iterable[str] | None) -> Any:
    """Returns the predictions with these keys, or all of them if there are no keys."""
    if not keys:
        return predictions
    if not isinstance(predictions, dict):
        raise ValueError(f"predict_keys chooses from a dict, but the model's predictions are {predictions!r}.")
    chosen = {key: value for key, value in predictions.items() if key in keys}
    if not chosen:
        raise ValueError(f"None of the predict_keys {keys} is among the model's predictions, {list(predictions)}.")
    return chosen


def batches(graph: Any, creator: Any, hooks: list[Any], predictions: Any) -> Iterator[Any]:
    """Yields the predictions for each batch. The graph is the default one only while it runs, never for the caller."""
    with graph.as_default():
        session = tf.train.MonitoredSession(creator, hooks)
    with session:
        while not session.should_stop():
            with graph.as_default():
                batch = session.run(predictions)
            yield batch


def examples_in(batch: Any) -> Iterable[Any]:
    """Returns the rows of one batch of predictions."""
    named = batch if isinstance(batch, dict) else {"predictions": batch}
    sizes = {key: value.shape[:1] if hasattr(value, "shape") else () for key, value in named.items()}
    if len(set(sizes.values())) > 1 or () in sizes.values():
        raise ValueError(
            f"Each prediction must have a row for each example, but their first dimensions are {sizes}. "
            "Pass yield_single_examples=False for whole batches."
        )
    if not isinstance(batch, dict):
        return list(batch)
    return [dict(zip(batch, row)) for row in zip(*batch.values())]
