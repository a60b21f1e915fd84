"""The removed names that a check looks for: those that `graphmill run` brings back, and some that it does not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphmill._old_python import python2_names
from graphmill._old_python.removed_names import MOVED_MODULES, REMOVED

RUN = "graphmill run"
RUN_PYTHON2 = "graphmill run --python2"


class Removal(NamedTuple):
    """A name that is gone."""

    name: str  # In full, as in "numpy.float" and "builtins.xrange". That of a method starts with its dot.
    advice: str | None  # What to write now.
    restored_by: str | None  # The command under which it works anyway.


# Only the methods whose names tell their class.
_METHODS = {
    **dict.fromkeys(["iteritems", "viewitems"], ".items()"),
    **dict.fromkeys(["iterkeys", "viewkeys"], ".keys()"),
    **dict.fromkeys(["itervalues", "viewvalues"], ".values()"),
    "has_key": "`key in mapping`",
    "xreadlines": "`for line in file`",
    "isAlive": ".is_alive()",
    "getchildren": "list(element)",
    "getiterator": ".iter()",
    "tostring": ".tobytes()",
    "itemset": "array[index] = value",
    "as_matrix": ".to_numpy()",
    "textsize": ".textbbox()",
}

# For names that a stand-in of ours replaces, or nothing does.
_ADVICE = {
    "builtins.basestring": "str",
    "builtins.execfile": "exec(open(path).read())",
    "builtins.file": "open",
    "builtins.reload": "importlib.reload",
    "cPickle": "pickle",
    "cStringIO": "io",
    "StringIO": "io",
    "imp": "importlib",
    "distutils": "shutil, packaging.version or setuptools",
    "imghdr": "PIL.Image.open(path).format",
    "pipes": "shlex",
    "inspect.getargspec": "inspect.getfullargspec",
    "numpy.asfarray": "numpy.asarray(x, float)",
    "numpy.asscalar": "array.item()",
    "numpy.cast": "numpy.asarray(x, dtype)",
    "numpy.fromstring": "numpy.frombuffer for binary data",
    "scipy.misc.derivative": "scipy.differentiate.derivative",
    "scipy.misc.imread": "imageio.v2.imread",
    "scipy.misc.imresize": "PIL.Image.fromarray(image).resize((width, height))",
    "scipy.misc.imsave": "imageio.v2.imwrite, on an image scaled to uint8",
    "scipy.misc.toimage": "PIL.Image.fromarray, on an image scaled to uint8",
    "scipy.ndimage.imread": "imageio.v2.imread",
    "skimage.measure.compare_psnr": "skimage.metrics.peak_signal_noise_ratio",
    "skimage.measure.compare_ssim": "skimage.metrics.structural_similarity",
    "sklearn.cross_validation": "sklearn.model_selection",
    "sklearn.datasets.fetch_mldata": "sklearn.datasets.fetch_openml",
    "sklearn.datasets.load_boston": "sklearn.datasets.fetch_california_housing",
    "sklearn.preprocessing.Imputer": "sklearn.impute.SimpleImputer",
    "sklearn.utils.linear_assignment_": "scipy.optimize.linear_sum_assignment",
}
_RESTORED_OTHERWISE = ("numpy.fromstring", "distutils")  # By the table of changed functions, and by setuptools.

# These still work, if with a warning. NumPy 2 has `bool` and `long` again.
_STILL_THERE = {
    "scipy.misc",
    "scipy.sparse.linalg.eigen",
    "xml.etree.cElementTree",
    *(f"scipy.ndimage.{module}" for module in ("filters", "interpolation", "measurements", "morphology")),
    *(f"numpy.{name}" for name in REMOVED["numpy"] if name in vars(np)),
}
# These are gone only for calls without this argument, which is at this position.
STILL_THERE_WITH = {"numpy.fromstring": ("sep", 3)}


def _removal(name: str, replacement: str, restored_by: str | None) -> Removal:
    successor = replacement.partition(" ")[0].replace(":", ".").removeprefix("builtins.")
    return Removal(name, _ADVICE.get(name, None if successor[:1] in ("", ".") else successor), restored_by)


def _removals() -> Iterator[Removal]:
    for name in _ADVICE:
        yield _removal(name, "", RUN if name in _RESTORED_OTHERWISE else None)
    restored_methods = {name: RUN for owner, names in REMOVED.items() if ":" in owner for name in names}
    restored_methods.update(dict.fromkeys(python2_names.METHODS, RUN_PYTHON2))
    for name, advice in _METHODS.items():
        yield Removal(f".{name}", advice, restored_methods.get(name))
    python2_members = {"builtins": python2_names.BUILTINS, **python2_names.MODULE_NAMES}
    for command, modules, members in [
        (RUN, MOVED_MODULES, REMOVED),
        (RUN_PYTHON2, python2_names.MODULES, python2_members),
    ]:
        yield from (_removal(module, replacement, command) for module, replacement in modules.items())
        for owner, names in members.items():
            if ":" not in owner:
                yield from (_removal(f"{owner}.{name}", replacement, command) for name, replacement in names.items())


REMOVALS = {removal.name: removal for removal in _removals() if removal.name not in _STILL_THERE}


def find_removal(name: str) -> Removal | None:
    """Returns the removal of a full name, or else of the innermost module or object that holds it."""
    while name and name not in REMOVALS:
        name = name.rpartition(".")[0]
    return REMOVALS.get(name)
