"""The splitters of sklearn.cross_validation, which took the data's size or labels at once and were iterable."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn import model_selection

_Splits = list[tuple[Any, Any]]


def _splits(splitter: Any, labels: Any) -> _Splits:
    return list(splitter.split(np.zeros(len(labels)), labels))


def KFold(n: int, n_folds: int = 3, shuffle: bool = False, random_state: Any = None) -> _Splits:
    splitter = model_selection.KFold(n_folds, shuffle=shuffle, random_state=random_state if shuffle else None)
    return _splits(splitter, np.zeros(n))


def StratifiedKFold(y: Any, n_folds: int = 3, shuffle: bool = False, random_state: Any = None) -> _Splits:
    splitter = model_selection.StratifiedKFold(n_folds, shuffle=shuffle, random_state=random_state if shuffle else None)
    return _splits(splitter, y)


def ShuffleSplit(
    n: int, n_iter: int = 10, test_size: Any = 0.1, train_size: Any = None, random_state: Any = None
) -> _Splits:
    splitter = model_selection.ShuffleSplit(
        n_iter, test_size=test_size, train_size=train_size, random_state=random_state
    )
    return _splits(splitter, np.zeros(n))


def StratifiedShuffleSplit(
    y: Any, n_iter: int = 10, test_size: Any = 0.1, train_size: Any = None, random_state: Any = None
) -> _Splits:
    sizes = {"test_size": test_size, "train_size": train_size}
    return _splits(model_selection.StratifiedShuffleSplit(n_iter, random_state=random_state, **sizes), y)


def LeaveOneOut(n: int) -> _Splits:
    return _splits(model_selection.LeaveOneOut(), np.zeros(n))
