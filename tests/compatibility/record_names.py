"""Prints the public names of the TensorFlow that runs it, a namespace to a paragraph. names.txt is 1.14's.

Runs on Python 3.6.
"""

import inspect
import textwrap

import tensorflow as tf

# These repeat other namespaces, or are no part of the API.
SKIPPED = {"app.flags", "compat.v1", "compat.v2", "compiler", "contrib", "core", "examples", "python", "tools"}
LEFT_BY_IMPORTS = {"absolute_import", "division", "print_function", "plugin_dir", "s"}


def members(module):
    names = (name for name in dir(module) if not name.startswith("_") and name not in LEFT_BY_IMPORTS)
    return {name: getattr(module, name) for name in names}


def print_namespace(path, module):
    names = [name for name, value in members(module).items() if not inspect.ismodule(value)]
    if names:
        print(textwrap.fill(" ".join([f"{path}:", *names]), 120, subsequent_indent="  "))


def print_api(path, module):
    print_namespace(path, module)
    for name, value in members(module).items():
        inner = f"{path}.{name}"
        is_namespace = inspect.ismodule(value) and ("api." in value.__name__ or inner == "tf.flags")
        if is_namespace and inner[len("tf.") :] not in SKIPPED:
            print_api(inner, value)


print_api("tf", tf)
for package_name, package in members(tf.contrib).items():
    if inspect.ismodule(package) and package.__name__.startswith("tensorflow.contrib."):
        print_namespace(f"tf.contrib.{package_name}", package)
