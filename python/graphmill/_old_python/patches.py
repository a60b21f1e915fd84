"""The ways in which an old name or an old call is put back into a module or class."""

from __future__ import annotations

import functools
import gc
import importlib
import sys
from collections.abc import Mapping
from types import FrameType, GetSetDescriptorType, ModuleType
from typing import Any, Callable

from graphmill._old_python.own_code import is_own_frame, may_see_removed_name
from graphmill._old_python.replacements import load

_IMMUTABLE_TYPE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
_HEAP_TYPE = 1 << 9  # Py_TPFLAGS_HEAPTYPE
_WORDS_BEFORE_TYPE_FLAGS = 19  # In PyTypeObject, after the header that every object has.


def add_to_module(module: ModuleType, names: Mapping[str, str], may_see: Callable[[FrameType], bool]) -> None:
    """Makes a module answer for names that it lacks. They stay out of its dict, so `dir` does not list them."""
    todays_getattr = vars(module).get("__getattr__")

    def __getattr__(name: str) -> Any:
        frame = sys._getframe(1)
        while frame.f_globals is globals() and frame.f_back is not None:
            frame = frame.f_back
        if name in names and may_see(frame):
            return load(names[name])
        if todays_getattr is None:
            raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
        return todays_getattr(name)

    vars(module)["__getattr__"] = __getattr__


class _RemovedMember:
    """A method or property of a class, which loads when it is used."""

    def __init__(self, name: str, replacement: str) -> None:
        self._name = name
        self._replacement = replacement

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            # Tools that walk a class expect every name in its dict to be there.
            return self
        if not may_see_removed_name(sys._getframe(1)):
            raise AttributeError(f"'{owner.__name__}' object has no attribute '{self._name}'")
        return load(self._replacement).__get__(instance, owner)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return load(self._replacement)(*args, **kwargs)


def add_to_class(owner: type, names: Mapping[str, str]) -> None:
    """Gives a class those of the members that it lacks."""
    for name, replacement in names.items():
        # NumPy 2 leaves a descriptor in the place of a removed method, which only raises.
        if hasattr(owner, name) and not isinstance(getattr(owner, name), GetSetDescriptorType):
            continue
        member = _RemovedMember(name, replacement)
        try:
            setattr(owner, name, member)
        except TypeError:
            _set_in_extension_type(owner, name, member)


def _set_in_extension_type(owner: type, name: str, member: object) -> None:
    import ctypes

    (members,) = gc.get_referents(vars(owner))
    members[name] = member
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def wrap_method(owner: type, name: str, decorator: Callable[[Any], Any]) -> None:
    """Passes a method through a decorator, even a special method of an extension type."""
    method = getattr(owner, name)
    wrapped = decorator(method)
    if wrapped is method:
        return
    try:
        setattr(owner, name, wrapped)
    except TypeError:
        _assign_in_extension_type(owner, name, wrapped)


def _assign_in_extension_type(owner: type, name: str, method: object) -> None:
    import ctypes

    # Only an assignment makes Python update the C slot behind a special method, so the type must allow one.
    offset = object.__basicsize__ + _WORDS_BEFORE_TYPE_FLAGS * ctypes.sizeof(ctypes.c_void_p)
    flags = ctypes.c_ulong.from_address(id(owner) + offset)
    if flags.value != owner.__flags__:
        return  # This Python lays its types out differently, and keeps today's method.
    # Python 3.9 allows it in heap types alone, and its collector must not meet a false one.
    guard = _IMMUTABLE_TYPE if sys.version_info >= (3, 10) else _HEAP_TYPE
    was_collecting = gc.isenabled()
    gc.disable()
    flags.value ^= guard
    try:
        setattr(owner, name, method)
    finally:
        flags.value ^= guard
        if was_collecting:
            gc.enable()


def change_for_own_code(module: ModuleType, names: Mapping[str, str], starred: Mapping[str, str]) -> None:
    """Gives the program's own code other functions than libraries get, and the `starred` names in `import *`."""
    members = vars(module)

    def view(name: str, for_own_code: Callable[[], Any]) -> property:
        todays = members[name]

        def get(_: ModuleType) -> Any:
            value = members[name]
            return for_own_code() if value is todays and is_own_frame(sys._getframe(1)) else value

        def put(_: ModuleType, value: Any) -> None:
            members[name] = todays if value is for_own_code() else value

        return property(get, put)

    def all_names() -> list[str]:
        return [*members["__all__"], *(name for name, new in starred.items() if not new.startswith("builtins:"))]

    views = {name: view(name, functools.partial(load, new)) for name, new in names.items() if name in members}
    if "__all__" in members:
        views["__all__"] = view("__all__", all_names)
    # Picklers of functions know what to do with a module only if its class is exactly ModuleType.
    extras = {"__reduce__": lambda _: (importlib.import_module, (module.__name__,))}
    module.__class__ = type("module", (ModuleType,), {**views, **extras})


def accept_old_arguments(owner: Any, name: str, old_arguments: str) -> None:
    """Lets a function take keyword-only arguments by position, and renamed ones. Today's calls pass unchanged."""
    import inspect

    function = getattr(owner, name)
    parameters = inspect.signature(function).parameters
    order = [entry for entry in old_arguments.split() if "=" not in entry]
    pairs = (entry.split("=") for entry in old_arguments.split() if "=" in entry)
    renamed = {old: new for old, new in pairs if old not in parameters}
    positional = sum(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in parameters.values())

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        kwargs = {renamed.get(key, key): value for key, value in kwargs.items()}
        if positional < len(args) <= len(order):
            return function(*args[:positional], **dict(zip(order[positional:], args[positional:])), **kwargs)
        return function(*args, **kwargs)

    setattr(owner, name, call)
    # Pickle looks a function up where it was defined, and wants to find the same object.
    home = sys.modules.get(function.__module__)
    if isinstance(owner, ModuleType) and getattr(home, name, None) is function:
        setattr(home, name, call)
