"""What a Supervisor's threads do at each interval."""

from __future__ import annotations

import time
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._loops import log_files


def save_checkpoint(supervisor: Any, session: Any) -> None:
    """Saves the variables."""
    tf.logging.info("Saving checkpoint to path %s", supervisor.save_path)
    supervisor.saver.save(session, supervisor.save_path, global_step=supervisor.global_step)
    if supervisor.summary_writer is not None and supervisor.global_step is not None:
        log_files.log_checkpoint(supervisor.summary_writer, supervisor.save_path, session.run(supervisor.global_step))


def save_summaries(supervisor: Any, session: Any) -> None:
    """Runs the summary op by itself, and writes the result."""
    if supervisor.global_step is None:
        supervisor.summary_writer.add_summary(session.run(supervisor.summary_op))
    else:
        supervisor.summary_writer.add_summary(*session.run([supervisor.summary_op, supervisor.global_step]))


def pace_meter(supervisor: Any, session: Any) -> Callable[[], None]:
    """Returns a function that reports the steps per second since it was last called."""
    last_time, last_step = time.perf_counter(), session.run(supervisor.global_step)

    def measure() -> None:
        nonlocal last_time, last_step
        step, now = session.run(supervisor.global_step), time.perf_counter()
        pace = (step - last_step) / (now - last_time)
        log_files.log_pace(supervisor.summary_writer, supervisor.global_step, step, pace)
        last_time, last_step = now, step

    return measure
