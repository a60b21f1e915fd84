"""Lists the public Python names, and says which entries of an earlier list no longer hold.

A paragraph has the members of one module or class:

    name            exists
    name(a,b=,*,c)  can be called so, where `=` marks a default
    name=tf.other   is the same object as that
    <tf.Base        has the members of that base class, or of that namespace, too
"""

import functools
import inspect
import re
import textwrap
from collections import deque

import graphmill
import graphmill.v1 as tf
from graphmill.v1._exports import _namespaces

ROOTS = {"tf": tf, "tfp": tf._probability, "horovod": tf._hvd, "graphmill": graphmill}
MISSING = object()
OPERATOR = re.compile(r"__(?!init|new|annotate|post_init|replace|reduce|repr|getattr|setattr|dir|del_)[a-z_]+__")


def find(path):
    root, *names = path.split(".")
    return functools.reduce(lambda owner, name: getattr(owner, name, MISSING), names, ROOTS[root])


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("graphmill")


def parameters_of(value):
    """Returns "(a,b=)" for a function or class of ours. What other libraries define differs with their versions."""
    function = value
    if inspect.isclass(value):
        function = value.__new__ if issubclass(value, tuple) else value.__init__
    if not (inspect.isfunction(function) or inspect.ismethod(function)) or not is_ours(function):
        fields = getattr(value, "_fields", None) if inspect.isclass(value) else None
        return f"({','.join(name + '=' * (name in value._field_defaults) for name in fields)})" if fields else ""
    parameters = list(inspect.signature(function).parameters.values())
    if inspect.isclass(value) or (parameters and parameters[0].name == "self"):
        parameters = parameters[1:]
    bare = [each.replace(annotation=each.empty) for each in parameters]
    bare = [each if each.default is each.empty else each.replace(default=None) for each in bare]
    return str(inspect.Signature(bare)).replace("None", "").replace(" ", "")


def takes_every_call(now, before):
    """Whether a function with the parameters `now` takes every call that one with those `before` took."""

    def parts(parameters):
        words = [word for word in parameters.strip("()").split(",") if word not in ("", "/")]
        stars = {word[: word.count("*")] for word in words if word.startswith("*") and word != "*"}
        count = next((index for index, word in enumerate(words) if word.startswith("*")), len(words))
        named = [word for word in words if not word.startswith("*")]
        names = [word.rstrip("=") for word in named]
        return names[:count], set(names), {word for word in named if not word.endswith("=")}, stars

    positional, names, required, stars = parts(now)
    old_positional, old_names, old_required, old_stars = parts(before)
    leading = positional if "*" in old_stars else positional[: len(old_positional)]
    return leading == old_positional and names >= old_names and required <= old_required and stars >= old_stars


def space_of(module):
    return _namespaces.get(module.__name__.removeprefix("graphmill.v1").lstrip("."))


def lenders_of(module):
    """Returns the namespaces that also answer for this one's names."""
    return space._lenders() if (space := space_of(module)) else []


def generated_by(module):
    """Returns the names of a gen_*_ops module's wrappers. Each such module has one for every op of tf.raw_ops."""
    space = space_of(module)
    return set(space._generated()) if space and space.generator and space.generator[1] == "BY_SNAKE_CASE" else set()


def members_of(owner):
    """Returns the public names of a class that graphmill defines, operators included."""
    members = {name: member for base in owner.__mro__ if is_ours(base) for name, member in vars(base).items()}
    names = {name for name, member in members.items() if name[0] != "_" or (OPERATOR.match(name) and is_ours(member))}
    return {name for name in names if hasattr(owner, name)}  # Some are there only to explain their absence.


class Listing:
    """Walks the namespaces breadth first, so that an object is described under its shortest path."""

    def __init__(self):
        self._paths = {id(module): path for path, module in ROOTS.items()}
        self._waiting = deque(ROOTS.items())
        self._owners = {}
        self._members = {}
        while self._waiting:
            self._visit(*self._waiting.popleft())

    def _visit(self, path, owner):
        self._owners[path] = owner
        if inspect.isclass(owner):
            self._members[path] = {name: self._method(owner, name) for name in members_of(owner)}
            return
        lenders = lenders_of(owner)
        values = {name: getattr(owner, name) for name in set(owner.__all__) - generated_by(owner)}
        self._members[path] = {
            name: self._describe(f"{path}.{name}", value)
            for name, value in sorted(values.items())
            if not any(getattr(lender, name, MISSING) is value for lender in lenders)
        }

    @staticmethod
    def _method(owner, name):
        return "" if name[0] == "_" and name != "__call__" else parameters_of(getattr(owner, name))

    def _describe(self, path, value):
        is_namespace = inspect.ismodule(value) and value.__name__.startswith("graphmill")
        is_class = inspect.isclass(value) and is_ours(value)
        if not (is_namespace or is_class or parameters_of(value)):
            return ""
        first = self._paths.setdefault(id(value), path)
        if first != path:
            return f"={first}"
        if is_namespace or is_class:
            self._waiting.append((path, value))
        return parameters_of(value)

    def _entries(self, path):
        owner, members = self._owners[path], self._members[path]
        if inspect.isclass(owner):
            bases = [base for base in owner.__mro__[1:] if id(base) in self._paths]
            bases = [base for base in bases if not any(base in other.__mro__[1:] for other in bases)]
            inherited = {item for base in bases for item in self._members[self._paths[id(base)]].items()}
            members = dict(members.items() - inherited)
        else:
            bases = lenders_of(owner)
            members = {name: text for name, text in members.items() if f"{path}.{name}" not in self._namespaces}
        return [*(f"<{self._paths[id(base)]}" for base in bases), *map("".join, sorted(members.items()))]

    @functools.cached_property
    def _namespaces(self):
        return {path for path, owner in self._owners.items() if inspect.ismodule(owner)}

    def paragraphs(self):
        for path in sorted(self._owners):
            if (entries := self._entries(path)) or path in self._namespaces:
                line = " ".join([f"{path}:", *entries])
                yield textwrap.fill(line, 120, subsequent_indent="  ", break_long_words=False)


def current():
    return "".join(f"{paragraph}\n" for paragraph in Listing().paragraphs())


def holds(path, entry):
    owner = find(path)
    if entry.startswith("<"):
        base = find(entry[1:])
        if inspect.isclass(base):
            return inspect.isclass(owner) and issubclass(owner, base)
        return base is not MISSING and all(hasattr(owner, name) for name in base.__all__)
    name, text = re.fullmatch(r"(\w+)(.*)", entry).groups()
    value = getattr(owner, name, MISSING)
    if text.startswith("="):
        return value is not MISSING and value == find(text[1:])
    return value is not MISSING and (not text or takes_every_call(parameters_of(value), text))


def lost(recorded):
    paragraphs = [paragraph.replace(":", "").split() for paragraph in re.split(r"\n(?! )", recorded.strip())]
    gone = [path for path, *_ in paragraphs if find(path) is MISSING]
    return gone + [f"{path}: {entry}" for path, *entries in paragraphs for entry in entries if not holds(path, entry)]
