"""What PyYAML and h5py have dropped."""

from __future__ import annotations

from typing import Any

value = property(lambda dataset: dataset[()])


def load_yaml(stream: Any, Loader: Any = None) -> Any:
    """Without a loader it reads data, tuples included, and calls nothing that the file names."""
    import yaml

    return yaml.load(stream, Loader or yaml.FullLoader)


def load_all_yaml(stream: Any, Loader: Any = None) -> Any:
    import yaml

    return yaml.load_all(stream, Loader or yaml.FullLoader)
