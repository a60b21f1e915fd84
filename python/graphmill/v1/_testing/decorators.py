"""The decorators and blocks of TensorFlow's own test_util, for an engine that has only graph mode."""

from __future__ import annotations

import functools
import unittest
from contextlib import AbstractContextManager
from typing import Any, Callable

from graphmill import v1 as tf

_Decorator = Callable[[Any], Any]


def run_deprecated_v1(func: Any = None) -> Any:
    """Leaves a test as it is, since tests always run in graph mode. The parentheses are optional."""
    return run_deprecated_v1 if func is None else func


def run_v1_only(reason: str, func: Any = None) -> Any:
    """Leaves a test or class as it is, since tests always have 1.x behaviour."""
    if not isinstance(reason, str):
        raise ValueError(f"run_v1_only takes a reason, which is a string, but got {reason!r}.")
    return run_deprecated_v1(func)


def disable_feature(description: str) -> Any:
    """Leaves a test as it is, since XLA and the control flow of 2.x are never on."""
    return run_deprecated_v1


def run_v2_only(func: Any = None) -> Any:
    """Skips a test."""
    return run_v2_only if func is None else unittest.skip("It needs TensorFlow 2.")(func)


def run_gpu_only(func: Any = None) -> Any:
    """Skips a test unless sessions run on a GPU."""
    return run_gpu_only if func is None else unittest.skipUnless(tf.test.is_gpu_available(), "It needs a GPU.")(func)


def run_in_graph_and_eager_modes(
    func: Any = None,
    config: Any = None,
    use_gpu: bool = True,
    reset_test: bool = True,
    assert_no_eager_garbage: bool = False,
) -> Any:
    """Runs a test once, in graph mode, inside its cached session."""
    if func is None:
        return functools.partial(run_in_graph_and_eager_modes, config=config, use_gpu=use_gpu)
    if isinstance(func, type):
        raise ValueError(
            "run_in_graph_and_eager_modes takes a method. For a class use run_all_in_graph_and_eager_modes."
        )

    @functools.wraps(func)
    def run_in_session(self: Any, *args: Any, **kwargs: Any) -> None:
        with self.test_session(config=config, use_gpu=use_gpu):
            func(self, *args, **kwargs)

    return run_in_session


def for_all_test_methods(decorator: Callable[..., _Decorator], *args: Any, **kwargs: Any) -> _Decorator:
    """Returns a decorator of classes that applies `decorator(*args, **kwargs)` to each of their tests."""

    def decorate(cls: Any) -> Any:
        for name in dir(cls):
            if name.startswith("test") and name != "test_session" and callable(getattr(cls, name)):
                setattr(cls, name, decorator(*args, **kwargs)(getattr(cls, name)))
        return cls

    return decorate


def run_all_in_graph_and_eager_modes(cls: Any) -> Any:
    """Applies `run_in_graph_and_eager_modes` to each test of a class."""
    return for_all_test_methods(run_in_graph_and_eager_modes)(cls)


def skip_if(condition: Any) -> _Decorator:
    """Returns a decorator under which a function does nothing if the condition, which may be a function, holds."""

    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def run_unless_skipped(*args: Any, **kwargs: Any) -> Any:
            return None if (condition() if callable(condition) else condition) else function(*args, **kwargs)

        return run_unless_skipped

    return decorate


def force_cpu() -> AbstractContextManager[None]:
    """Records the processor as the device of new operations."""
    block: AbstractContextManager[None] = tf.device("/device:CPU:0")
    return block


def device(use_gpu: bool) -> AbstractContextManager[None]:
    """Records the GPU as the device of new operations if it is wanted and there is one, or else the processor."""
    block: AbstractContextManager[None] = tf.device((use_gpu and tf.test.gpu_device_name()) or "/device:CPU:0")
    return block


def use_gpu() -> AbstractContextManager[None]:
    """Records the GPU as the device of new operations, if there is one."""
    return device(use_gpu=True)
