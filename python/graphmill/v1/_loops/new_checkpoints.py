"""Waiting for the checkpoints that a training process writes."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from typing import Any, Callable

from graphmill import v1 as tf


def wait_for_new_checkpoint(
    checkpoint_dir: Any, last_checkpoint: str | None = None, seconds_to_sleep: float = 1, timeout: float | None = None
) -> str | None:
    """Returns the latest checkpoint once it is another than `last_checkpoint`, or None after `timeout` seconds."""
    tf.logging.info("Waiting for new checkpoint at %s", checkpoint_dir)
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while (path := tf.train.latest_checkpoint(checkpoint_dir)) in (None, last_checkpoint):
        if time.monotonic() + seconds_to_sleep > deadline:
            return None
        time.sleep(seconds_to_sleep)
    tf.logging.info("Found new checkpoint at %s", path)
    return str(path)


def checkpoints_iterator(
    checkpoint_dir: Any,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yields the latest checkpoint whenever there is a new one. A timeout ends it, unless `timeout_fn` says False."""
    last = None
    while True:
        path = wait_for_new_checkpoint(checkpoint_dir, last, timeout=timeout)
        if path is None:
            if timeout_fn is None or timeout_fn():
                return
            continue
        last, next_time = path, time.monotonic() + min_interval_secs
        yield path
        time.sleep(max(next_time - time.monotonic(), 0))
