"""Where tf.flags differs from absl.flags: implicit parsing, unknown flags and older argument names."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from typing import Any, Callable

from absl import flags

# --help lists a flag under the module that defined it, which is our caller.
flags.disclaim_key_flags()

_CURRENT_ARGUMENT_NAMES = {"flag_name": "name", "default_value": "default", "docstring": "help"}


def parse_known_flags(argv: list[str]) -> list[str]:
    """Returns the arguments that are not defined flags. A bad value ends the program with a usage message."""
    try:
        return flags.FLAGS(argv, known_only=True)
    except flags.Error as error:
        sys.exit(f"{argv[0]}: {error}\nPass --helpshort to list the flags.")


class _ImplicitlyParsedFlags:
    """Stands for absl's FLAGS, and parses sys.argv when a program reads a flag before anything else has."""

    def __getattribute__(self, name: str) -> Any:
        if name in flags.FLAGS and not flags.FLAGS.is_parsed():
            flags.FLAGS(sys.argv, known_only=True)
        return getattr(flags.FLAGS, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(flags.FLAGS, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(flags.FLAGS, name)

    def __getitem__(self, name: str) -> Any:
        return flags.FLAGS[name]

    def __setitem__(self, name: str, flag: Any) -> None:
        flags.FLAGS[name] = flag

    def __contains__(self, name: str) -> bool:
        return name in flags.FLAGS

    def __iter__(self) -> Iterator[str]:
        return iter(flags.FLAGS)

    def __len__(self) -> int:
        return len(flags.FLAGS)

    def __dir__(self) -> list[str]:
        return dir(flags.FLAGS)

    def __str__(self) -> str:
        return str(flags.FLAGS)

    def __call__(self, argv: list[str], known_only: bool = False) -> list[str]:
        return flags.FLAGS(argv, known_only)


def _with_older_argument_names(define: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(define)
    def define_flag(*args: Any, **kwargs: Any) -> Any:
        return define(*args, **{_CURRENT_ARGUMENT_NAMES.get(name, name): value for name, value in kwargs.items()})

    return define_flag


FLAGS = _ImplicitlyParsedFlags()
DEFINE_bool = DEFINE_boolean = _with_older_argument_names(flags.DEFINE_boolean)
DEFINE_float = _with_older_argument_names(flags.DEFINE_float)
DEFINE_integer = _with_older_argument_names(flags.DEFINE_integer)
DEFINE_string = _with_older_argument_names(flags.DEFINE_string)
