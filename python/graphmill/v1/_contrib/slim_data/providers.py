"""Data sets, and the providers that give their items as tensors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphmill.v1._contrib.slim_data.reading import parallel_read
from graphmill.v1._rnn.names import export_in


@export_in("contrib.slim.dataset")
class Dataset:
    """Describes a data set. Every argument becomes an attribute."""

    def __init__(
        self, data_sources: Any, reader: Any, decoder: Any, num_samples: int, items_to_descriptions: Any, **kwargs: Any
    ) -> None:
        self.data_sources = data_sources
        self.reader = reader
        self.decoder = decoder
        self.num_samples = num_samples
        self.items_to_descriptions = items_to_descriptions
        vars(self).update(kwargs)


@export_in("contrib.slim.data_provider")
class DataProvider:
    """Holds the tensors of one example, by the names of its items."""

    def __init__(self, items_to_tensors: Mapping[str, Any], num_samples: int) -> None:
        self._items_to_tensors = items_to_tensors
        self._num_samples = num_samples

    def get(self, items: Any) -> list[Any]:
        """Returns the tensors of a list of items."""
        if not isinstance(items, (list, tuple)):
            raise ValueError(f"items must be a list or tuple of names, but is {items!r}.")
        for item in items:
            if item not in self._items_to_tensors:
                raise ValueError(f"Item [{item}] is invalid. Valid entries include: {self.list_items()}")
        return [self._items_to_tensors[item] for item in items]

    def list_items(self) -> list[str]:
        """Returns the names of the items."""
        return list(self._items_to_tensors)

    def num_samples(self) -> int:
        """Returns the number of examples."""
        return self._num_samples


@export_in("contrib.slim.dataset_data_provider")
class DatasetDataProvider(DataProvider):
    """Reads and decodes a Dataset with queue runners. The item `record_key` says where each record came from."""

    def __init__(
        self,
        dataset: Any,
        num_readers: int = 1,
        reader_kwargs: Any = None,
        shuffle: bool = True,
        num_epochs: int | None = None,
        common_queue_capacity: int = 256,
        common_queue_min: int = 128,
        record_key: str = "record_key",
        seed: int | None = None,
        scope: str | None = None,
    ) -> None:
        items = list(dataset.decoder.list_items())
        if record_key in items:
            raise ValueError(f"The decoder has an item called {record_key!r}. Choose another record_key.")
        key, record = parallel_read(
            dataset.data_sources,
            dataset.reader,
            num_epochs,
            num_readers,
            reader_kwargs,
            shuffle,
            capacity=common_queue_capacity,
            min_after_dequeue=common_queue_min,
            seed=seed,
            scope=scope,
        )
        tensors = dict(zip(items, dataset.decoder.decode(record, items)))
        super().__init__({**tensors, record_key: key}, dataset.num_samples)
