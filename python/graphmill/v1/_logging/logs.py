"""tf.logging, over the standard logger named "tensorflow"."""

from __future__ import annotations

import collections
import functools
import logging
import sys
from typing import Any, Callable

from graphmill.v1._exports import export, export_value

for _level_name in ("DEBUG", "INFO", "WARN", "ERROR", "FATAL"):
    export_value(getattr(logging, _level_name), f"logging.{_level_name}")

_calls_by_line: collections.Counter[tuple[str, int]] = collections.Counter()


@functools.cache
def get_logger() -> logging.Logger:
    """Returns the logger behind tf.logging. It writes to stderr, unless the program has set up logging before."""
    logger = logging.getLogger("tensorflow")
    if not logging.getLogger().handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
        logger.addHandler(handler)
    if hasattr(sys, "ps1") and logger.level == logging.NOTSET:
        logger.setLevel(logging.INFO)
    return logger


def _log_for_caller(
    level: int, message: object, arguments: tuple[object, ...], stacklevel: int = 1, **options: Any
) -> None:
    get_logger().log(level, message, *arguments, stacklevel=stacklevel + 2, **options)


def _count_call() -> int:
    """Returns how many times the line that called our caller has done so before."""
    frame = sys._getframe(2)
    line = (frame.f_code.co_filename, frame.f_lineno)
    _calls_by_line[line] += 1
    return _calls_by_line[line] - 1


def _logger_at(level: int) -> Callable[..., None]:
    def log_at_level(msg: object, *args: object, **kwargs: Any) -> None:
        _log_for_caller(level, msg, args, **kwargs)

    log_at_level.__doc__ = f"Logs `msg % args` at the level {logging.getLevelName(level)}."
    return log_at_level


export_value(_logger_at(logging.DEBUG), "logging.debug")
export_value(_logger_at(logging.INFO), "logging.info")
export_value(_logger_at(logging.WARNING), "logging.warn", "logging.warning")
export_value(_logger_at(logging.ERROR), "logging.error")
export_value(_logger_at(logging.FATAL), "logging.fatal")


@export("logging.log", "logging.vlog")
def log(level: int, msg: object, *args: object, **kwargs: Any) -> None:
    """Logs `msg % args` at a level."""
    _log_for_caller(level, msg, args, **kwargs)


@export("logging.log_if")
def log_if(level: int, msg: object, condition: object, *args: object) -> None:
    """Logs `msg % args` if the condition holds."""
    if condition:
        _log_for_caller(level, msg, args)


@export("logging.log_every_n")
def log_every_n(level: int, msg: object, n: int, *args: object) -> None:
    """Logs `msg % args` on the first call from a line, and on every nth after it."""
    if _count_call() % n == 0:
        _log_for_caller(level, msg, args)


@export("logging.log_first_n")
def log_first_n(level: int, msg: object, n: int, *args: object) -> None:
    """Logs `msg % args` on the first n calls from a line."""
    if _count_call() < n:
        _log_for_caller(level, msg, args)


@export("logging.set_verbosity")
def set_verbosity(v: int | str) -> None:
    """Sets the lowest level that is logged."""
    get_logger().setLevel(v)


@export("logging.get_verbosity")
def get_verbosity() -> int:
    """Returns the lowest level that is logged."""
    return get_logger().getEffectiveLevel()


@export("logging.flush")
def flush() -> None:
    """Writes out what the logger's handlers hold."""
    for handler in get_logger().handlers:
        handler.flush()
