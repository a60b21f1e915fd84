"""Where tf.flags differs from absl.flags: implicit parsing, unknown flags, and what it took before TensorFlow 1.5."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from typing import Any, Callable

# absl.app defines its flags now, before a program can take one of their names.
from absl import app, flags

# --help lists a flag under the module that defined it, which is our caller.
flags.disclaim_key_flags()

_CURRENT_ARGUMENT_NAMES = {"flag_name": "name", "default_value": "default", "docstring": "help"}
_HELP_FLAGS = ("help", "helpshort", "helpfull", "helpxml")

_taken_from_absl: set[str] = set()


def _parse_known_flags(argv: list[str]) -> list[str]:
    """Returns the arguments that are not defined flags. A bad value ends the program with a usage message."""
    try:
        return flags.FLAGS(argv, known_only=True)
    except flags.Error as error:
        sys.exit(f"{argv[0]}: {error}\nPass --helpshort to list the flags.")


def run_main(main: Callable[[list[str]], Any], argv: list[str] | None) -> None:
    """Parses the flags, calls `main` with the other arguments, and exits with its result."""
    if not _taken_from_absl:
        app.run(main, argv, flags_parser=_parse_known_flags)
    # absl would act on the program's flag, and start a profiler or change the verbosity.
    if _taken_from_absl.isdisjoint(_HELP_FLAGS):
        app.define_help_flags()
    sys.exit(main(_parse_known_flags(sys.argv if argv is None else argv)))


def _defined_name(attribute: str) -> str | None:
    return next((name for name in (attribute, attribute.replace("_", "-")) if name in flags.FLAGS), None)


def _belongs_to_absl(name: str) -> bool:
    return name in _HELP_FLAGS or (flags.FLAGS.find_module_defining_flag(name) or "").startswith("absl.")


def _parse_once() -> None:
    if not flags.FLAGS.is_parsed():
        flags.FLAGS(sys.argv, known_only=True)


def _own_values() -> dict[str, Any]:
    _parse_once()
    names = (name for name in flags.FLAGS if name in _taken_from_absl or not _belongs_to_absl(name))
    return {name.replace("-", "_"): flags.FLAGS[name].value for name in names}


class _ImplicitlyParsedFlags:
    """Stands for absl's FLAGS, and parses sys.argv when a program reads a flag before anything else has."""

    # Before 1.5, `__flags` held values rather than Flag objects. A program that calls `_parse_flags` is that old.
    lists_values = False

    def __getattribute__(self, name: str) -> Any:
        if (defined := _defined_name(name)) is not None:
            _parse_once()
            return getattr(flags.FLAGS, defined)
        if name == "_parse_flags":
            return _parse_flags
        if name == "__flags" and _ImplicitlyParsedFlags.lists_values:
            return _own_values()
        if name == "__parsed":
            return flags.FLAGS.is_parsed()
        if name == "__dict__":
            return _OldAttributes({"__wrapped": flags.FLAGS, "__parsed": flags.FLAGS.is_parsed()})
        return getattr(flags.FLAGS, name)

    def __setattr__(self, name: str, value: Any) -> None:
        defined = _defined_name(name)
        if defined is None:
            DEFINE_string(name, None, "Set by the program.")
        setattr(flags.FLAGS, defined or name, value)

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


class _OldAttributes(dict[str, Any]):
    """`FLAGS.__dict__`, which parses the command line only when it is asked for the values."""

    def __missing__(self, key: str) -> dict[str, Any]:
        if key != "__flags":
            raise KeyError(key)
        return _own_values()


def _parse_flags(args: list[str] | None = None) -> list[str]:
    """Parses these arguments, or else the command line's, and returns those that are not defined flags."""
    _ImplicitlyParsedFlags.lists_values = True
    return _parse_known_flags(sys.argv if args is None else [sys.argv[0], *args])[1:]


def _as_before_absl(define: Callable[..., Any]) -> Callable[..., Any]:
    """Lets a definition use the old keywords, a name that absl has, and a default of another type."""

    def define_flag(name: str, default: Any, *args: Any, **kwargs: Any) -> Any:
        if name not in _taken_from_absl and _belongs_to_absl(name) and "flag_values" not in kwargs:
            _taken_from_absl.add(name)
            if name in flags.FLAGS:
                delattr(flags.FLAGS, name)
        try:
            return define(name, default, *args, **kwargs)
        except flags.IllegalFlagValueError:
            if isinstance(default, str) or len(args) + len(kwargs) > 1:
                raise
        holder = define(name, None, *args, **kwargs)
        flag = flags.FLAGS[name]
        flag.default = flag.value = default
        flag.default_as_str = repr(default)
        return holder

    @functools.wraps(define)
    def with_current_names(*args: Any, **kwargs: Any) -> Any:
        return define_flag(*args, **{_CURRENT_ARGUMENT_NAMES.get(name, name): value for name, value in kwargs.items()})

    return with_current_names


FLAGS = _ImplicitlyParsedFlags()
DEFINE_bool = DEFINE_boolean = _as_before_absl(flags.DEFINE_boolean)
DEFINE_float = _as_before_absl(flags.DEFINE_float)
DEFINE_integer = _as_before_absl(flags.DEFINE_integer)
DEFINE_string = _as_before_absl(flags.DEFINE_string)
