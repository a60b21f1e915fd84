"""The text measures that Pillow 10 dropped. They count from the origin, not from the first ink."""

from __future__ import annotations

from typing import Any


def getsize(font: Any, text: str, *args: Any, **kwargs: Any) -> Any:
    return font.getbbox(text, "", *args, **kwargs)[2:]


def getoffset(font: Any, text: str) -> Any:
    return font.getbbox(text)[:2]


def textsize(draw: Any, text: str, font: Any = None, spacing: int = 4, **kwargs: Any) -> Any:
    return draw.textbbox((0, 0), text, font, spacing=spacing, **kwargs)[2:]
