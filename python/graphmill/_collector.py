"""Python's cycle collector."""

from __future__ import annotations

import gc


class PausedCollector:
    """Keeps the collector still inside a `with` block. An import makes only lasting objects, so searching is waste."""

    def __enter__(self) -> None:
        self._was_running = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if not self._was_running:
            return
        if gc.get_freeze_count() == 0:
            # This pair moves all objects to the oldest generation, so the next young collection does not search them.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
