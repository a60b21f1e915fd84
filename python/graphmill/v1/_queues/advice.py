"""Why a queue stays empty. The engine calls these on the thread whose dequeue is waiting or has failed.

Each gets the queue's name, whether nothing was ever put into it, and the engine's own account. It returns lines for
the error's message.
"""

from __future__ import annotations

import inspect
import threading

from graphmill.v1._framework.session import Session
from graphmill.v1._framework.tracebacks import warn_of_trap
from graphmill.v1._queues.runner import QueueRunner, RunnerThread, runners_of

# Their threads never run a session.
_BYSTANDERS = ("IPython", "ipykernel", "tqdm")
_MOST_FAILURE_LINES = 6


def _running_session() -> Session | None:
    frame = inspect.currentframe()
    while frame is not None and frame.f_code is not Session.run.__code__:
        frame = frame.f_back
    return None if frame is None else frame.f_locals["self"]


def _has_started(runner: QueueRunner, session: Session) -> bool:
    return session in runner._progress and runner._progress[session].has_started


def _own_runners(session: Session, queue_name: str) -> list[QueueRunner]:
    return [runner for runner in runners_of(session.graph) if runner.name == queue_name]


def _failure(session: Session) -> str:
    for runner in runners_of(session.graph):
        if session in runner._progress and runner._progress[session].failure:
            lines = runner._progress[session].failure.splitlines()[:_MOST_FAILURE_LINES]
            return f"\nThe thread that fills '{runner.name}' failed:" + "".join(f"\n    {line}" for line in lines)
    return ""


def _missing_filler(session: Session, queue_name: str) -> str:
    own = _own_runners(session, queue_name)
    if any(_has_started(runner, session) for runner in own):
        return ""
    if own:
        others_run = any(_has_started(runner, session) for runner in runners_of(session.graph))
        when = "once the whole input pipeline is built" if others_run else "before this run"
        return (
            f"\nIts queue runner has not been started in this session. Start it {when}:"
            "\n    coord = tf.train.Coordinator()"
            "\n    threads = tf.train.start_queue_runners(sess, coord)"
        )
    queue = session.graph.get_operation_by_name(queue_name)
    if queue.type.startswith(("Stage", "Unstage")):
        return "\nRun its `put` first."
    enqueues = [op.name for op in queue.outputs[0].consumers() if op.type.startswith("QueueEnqueue")]
    example = f", such as '{enqueues[0]}'," if enqueues else ""
    return (
        f"\nNo queue runner fills it. Making an enqueue op{example} adds nothing until a session runs it."
        "\nFix: run an enqueue op first, or give the queue a tf.train.QueueRunner and call start_queue_runners."
    )


def _could_be_filled(has_own_runner: bool) -> bool:
    """Returns whether another thread might yet fill the queue or start its runner."""
    return any(
        thread is not threading.current_thread()
        and type(thread).__module__.partition(".")[0] not in _BYSTANDERS
        and not (has_own_runner and isinstance(thread, RunnerThread))
        for thread in threading.enumerate()
    )


def explain_timeout(queue_name: str, is_untouched: bool, facts: str) -> str:
    """Names the runner that failed or never started."""
    session = _running_session()
    if session is None:
        return ""
    return _failure(session) or (_missing_filler(session, queue_name) if is_untouched else "")


def explain_closing(queue_name: str, is_untouched: bool, facts: str) -> str:
    """Tells the end of the input from a failure upstream, which closes the queues just the same."""
    session = _running_session()
    failure = "" if session is None else _failure(session)
    return failure or (f"\n{facts}" if is_untouched else "")


def warn_of_long_wait(queue_name: str, is_untouched: bool, facts: str) -> str:
    """Warns if the wait can never end."""
    session = _running_session()
    if session is not None and not _could_be_filled(bool(_own_runners(session, queue_name))):
        cause = _missing_filler(session, queue_name)
        if cause:
            warn_of_trap(f"This run is waiting for a queue that no thread fills. {facts}{cause}")
    return ""
