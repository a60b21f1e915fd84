import importlib
import inspect
import subprocess
import sys

import pytest

import graphmill.v1 as tf
from graphmill.v1._exports import export_lazily, export_value


def public_values(module, prefix="tf", seen=None):
    seen = {module} if seen is None else seen
    for name in module.__all__:
        value = getattr(module, name)
        if not inspect.ismodule(value):
            yield f"{prefix}.{name}", value
        elif value not in seen:
            seen.add(value)
            yield from public_values(value, f"{prefix}.{name}", seen)


def test_a_missing_name_says_that_it_is_not_supported():
    with pytest.raises(AttributeError, match=r"graphmill does not support tf\.nest\.no_such_name"):
        _ = tf.nest.no_such_name
    assert not hasattr(tf, "no_such_name")


def test_namespaces_are_modules():
    assert importlib.import_module("graphmill.v1.nest") is tf.nest
    assert importlib.import_module("graphmill.v1.app.flags") is tf.flags


def test_dir_lists_names_that_are_not_loaded_yet():
    assert {"TensorShape", "RunMetadata", "nest"} <= set(dir(tf))
    assert "DEFINE_multi_enum" in dir(tf.flags)


@pytest.mark.parametrize("name", ["TensorShape", "nest", "nest.flatten", "RunMetadata", "TensorShape.inner"])
def test_a_name_cannot_be_published_twice(name):
    with pytest.raises(ValueError, match="published twice"):
        export_value(object(), name)
    with pytest.raises(ValueError, match="published twice"):
        export_lazily("math", "pi", name)


def test_every_name_loads_and_every_function_has_a_docstring():
    functions = {name: value for name, value in public_values(tf) if inspect.isfunction(value)}
    assert tf.nest.flatten in functions.values()
    assert [name for name, function in functions.items() if not function.__doc__] == []


def test_no_name_depends_on_what_was_used_before_it():
    """A namespace that exists from the start must say itself which packages fill it."""
    program = """
import graphmill.v1 as tf
from graphmill.v1._exports import _namespaces

def names(space):
    return {name for name in [*vars(space.module), *space._lazy_sources] if not name.startswith("_")}

before = {path: names(space) for path, space in _namespaces.items() if not space.lazy_packages}
for space in list(_namespaces.values()):
    dir(space.module)
print([path for path, known in before.items() if names(_namespaces[path]) != known])
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed == "[]\n"


@pytest.mark.parametrize("switch", ["enable", "disable", "freeze"])
def test_importing_leaves_the_collector_as_it_was(switch):
    show = "print(gc.isenabled(), gc.get_freeze_count() > 0)"
    program = f"import gc; gc.{switch}(); {show}; import graphmill.v1; {show}"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    before, after = printed.splitlines()
    assert before == after
