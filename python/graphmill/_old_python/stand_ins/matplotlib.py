"""What Matplotlib has dropped, and wrappers that let its methods take what they once did."""

from __future__ import annotations

import functools
from typing import Any, Callable

import numpy as np

_Method = Callable[..., Any]

w_xaxis = property(lambda axes: axes.xaxis)
w_yaxis = property(lambda axes: axes.yaxis)
w_zaxis = property(lambda axes: axes.zaxis)


def normpdf(x: Any, mu: Any, sigma: Any) -> Any:
    """Returns the density of a normal distribution."""
    return np.exp(-0.5 * ((x - mu) / sigma) ** 2) / (np.sqrt(2 * np.pi) * sigma)


def with_preambles_as_lists(set_item: _Method) -> _Method:
    """Lets a LaTeX preamble be set to a list of lines."""

    @functools.wraps(set_item)
    def set_joined(settings: Any, key: str, value: Any) -> None:
        is_list = key in ("pgf.preamble", "text.latex.preamble") and isinstance(value, (list, tuple))
        set_item(settings, key, "\n".join(value) if is_list else value)

    return set_joined


def with_projection(current_axes: _Method) -> _Method:
    """Lets `gca(projection="3d")` add axes, unless the current ones are of that kind."""

    @functools.wraps(current_axes)
    def gca(figure: Any, projection: str | None = None) -> Any:
        if projection is None or (figure.axes and current_axes(figure).name == projection):
            return current_axes(figure)
        return figure.add_subplot(projection=projection)

    return gca
