"""Python's cycle collector."""

from __future__ import annotations

import gc


class PausedCollector:
    """Keeps the collector still inside a `with` block. An import makes only lasting objects, so searching is waste."""

    def __enter__(self) -> None:
        self._was_running = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_running:
            gc.enable()
