"""Times the race's workloads with and without the search for traps, taking turns within one process.

Run it with `graphmill run`. Arguments choose among the workloads.
"""

import statistics
import sys
import time
import warnings
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parent / "race"))

import tensorflow.compat.v1 as tf

import graphmill
import tensorflow_models
from graphmill import _core
from race import WORKLOADS

SECONDS_PER_WORKLOAD = 4
SECONDS_PER_TURN = 0.005
BUILD_REVIEWS = ("review_loop", "review_gradients", "review_logits")


def prepare(workload):
    """Returns its step, its session's engine, and the share of the time to build it that went into the search."""
    sessions, searches = [], []
    session_class = tf.Session

    def make_session():
        sessions.append(session_class())
        return sessions[-1]

    def timed(review):
        return lambda *arguments: searches.append(seconds_for(lambda: review(*arguments), 1))

    reviews = {name: timed(getattr(_core, name)) for name in BUILD_REVIEWS}
    with tf.Graph().as_default(), mock.patch.object(tf, "Session", make_session), mock.patch.multiple(_core, **reviews):
        start = time.perf_counter()
        step = tensorflow_models.prepare(workload)
        return step, sessions[0]._engine, sum(searches) / (time.perf_counter() - start)


def seconds_for(step, count):
    start = time.perf_counter()
    for _ in range(count):
        step()
    return time.perf_counter() - start


def slowdown(step, engine):
    """Returns the median, over pairs of turns, of the time with the search against the time without."""
    step()
    count = max(1, round(SECONDS_PER_TURN / seconds_for(step, 1)))
    ratios, end = [], time.perf_counter() + SECONDS_PER_WORKLOAD
    while time.perf_counter() < end:
        times = {}
        for looks in (True, False) if len(ratios) % 2 else (False, True):
            engine.looks_for_traps = looks
            times[looks] = seconds_for(step, count)
        ratios.append(times[True] / times[False])
    return statistics.median(ratios)


def main():
    warnings.simplefilter("error", graphmill.TrapWarning)
    for workload in sys.argv[1:] or WORKLOADS:
        step, engine, share = prepare(workload)
        print(f"{workload:12} a step takes {slowdown(step, engine):.3f}x; the search is {share:.1%} of building")

    warnings.simplefilter("ignore", graphmill.TrapWarning)
    variable, session = tf.Variable(0.0), tf.Session()
    ratio = slowdown(lambda: session.run(variable.assign(1.0)), session._engine)
    print(f"a step that builds and plans a new op takes {ratio:.3f}x")


if __name__ == "__main__":
    main()
