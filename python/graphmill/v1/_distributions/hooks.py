"""The methods that a subclass of Distribution may define."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike


class DistributionHooks:
    """What each of them does where the subclass does not define it."""

    def _missing(self, method: str) -> NotImplementedError:
        return NotImplementedError(f"{method} is not implemented: {type(self).__name__}")

    def _batch_shape(self) -> Any:
        return TensorShape(None)

    def _event_shape(self) -> Any:
        return TensorShape(None)

    @classmethod
    def _param_shapes(cls, sample_shape: TensorLike) -> dict[str, Tensor]:
        raise NotImplementedError(f"param_shapes is not implemented: {cls.__name__}")

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        raise self._missing("sample")

    def _batch_shape_tensor(self) -> Any:
        raise self._missing("batch_shape_tensor")

    def _event_shape_tensor(self) -> Any:
        raise self._missing("event_shape_tensor")

    def _log_prob(self, value: Tensor) -> Any:
        raise self._missing("log_prob")

    def _prob(self, value: Tensor) -> Any:
        raise self._missing("prob")

    def _log_cdf(self, value: Tensor) -> Any:
        raise self._missing("log_cdf")

    def _cdf(self, value: Tensor) -> Any:
        raise self._missing("cdf")

    def _log_survival_function(self, value: Tensor) -> Any:
        raise self._missing("log_survival_function")

    def _survival_function(self, value: Tensor) -> Any:
        raise self._missing("survival_function")

    def _quantile(self, value: Tensor) -> Any:
        raise self._missing("quantile")

    def _entropy(self) -> Any:
        raise self._missing("entropy")

    def _mean(self) -> Any:
        raise self._missing("mean")

    def _mode(self) -> Any:
        raise self._missing("mode")

    def _variance(self) -> Any:
        raise self._missing("variance")

    def _stddev(self) -> Any:
        raise self._missing("stddev")

    def _covariance(self) -> Any:
        raise self._missing("covariance")
