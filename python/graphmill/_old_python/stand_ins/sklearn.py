"""What scikit-learn has dropped from the modules that it still has."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer


def get_feature_names(vectorizer: Any) -> list[str]:
    return list(vectorizer.get_feature_names_out())


def Imputer(missing_values: Any = "NaN", strategy: str = "mean", axis: int = 0, copy: bool = True) -> Any:
    if axis != 0:
        raise ValueError("Imputer fills columns only (axis=0). Transpose the data to fill rows.")
    return SimpleImputer(
        missing_values=np.nan if missing_values == "NaN" else missing_values, strategy=strategy, copy=copy
    )
