"""TensorFlow 1.x's API. `graphmill run` and `graphmill.install()` also offer this module as `tensorflow`."""

from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from graphmill import _collector

with _collector.PausedCollector():
    from graphmill.v1 import _exports

    _exports.publish_packages("_framework", "_ops", "_variables", "_train", "_platform", "_names")

if _TYPE_CHECKING:

    def __getattr__(name: str) -> _Any: ...
