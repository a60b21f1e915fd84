"""tf.contrib.learn's ready-made estimators."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.learn.heads import ClassHead, RegressionHead
from graphmill.v1._estimator.learn.models import (
    Deep,
    Wide,
    combined_model_fn,
    dnn_model_fn,
    linear_model_fn,
    refuse_options,
)
from graphmill.v1._estimator.learn.one_output import Classifier, Regressor


class LinearClassifier(Classifier):
    """Logistic regression on feature columns."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        _joint_weight: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_keys: Sequence[str] | None = None,
    ) -> None:
        refuse_options(enable_centered_bias=enable_centered_bias, _joint_weight=_joint_weight)
        head = ClassHead(n_classes, weight_column_name, label_keys)
        model_fn = linear_model_fn(head, Wide(tuple(feature_columns), optimizer), gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class LinearRegressor(Regressor):
    """Least squares on feature columns."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        _joint_weights: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        refuse_options(enable_centered_bias=enable_centered_bias, _joint_weights=_joint_weights)
        head = RegressionHead(label_dimension, weight_column_name)
        model_fn = linear_model_fn(head, Wide(tuple(feature_columns), optimizer), gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNClassifier(Classifier):
    """A fully connected network that chooses a class."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
        label_keys: Sequence[str] | None = None,
    ) -> None:
        refuse_options(enable_centered_bias=enable_centered_bias, embedding_lr_multipliers=embedding_lr_multipliers)
        head = ClassHead(n_classes, weight_column_name, label_keys)
        deep = Deep(tuple(feature_columns), optimizer, tuple(hidden_units), activation_fn, dropout)
        model_fn = dnn_model_fn(head, deep, gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNRegressor(Regressor):
    """A fully connected network that predicts numbers."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_dimension: int = 1,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
    ) -> None:
        refuse_options(enable_centered_bias=enable_centered_bias, embedding_lr_multipliers=embedding_lr_multipliers)
        head = RegressionHead(label_dimension, weight_column_name)
        deep = Deep(tuple(feature_columns), optimizer, tuple(hidden_units), activation_fn, dropout)
        model_fn = dnn_model_fn(head, deep, gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNLinearCombinedClassifier(Classifier):
    """A linear model and a network that together choose a class."""

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
        label_keys: Sequence[str] | None = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        refuse_options(
            _joint_linear_weights=_joint_linear_weights,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )
        head = ClassHead(n_classes, weight_column_name, label_keys)
        wide = Wide(tuple(linear_feature_columns or ()), linear_optimizer)
        layers = (tuple(dnn_hidden_units or ()), dnn_activation_fn, dnn_dropout)
        deep = Deep(tuple(dnn_feature_columns or ()), dnn_optimizer, *layers)
        model_fn = combined_model_fn(head, wide, deep, gradient_clip_norm, fix_global_step_increment_bug)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNLinearCombinedRegressor(Regressor):
    """A linear model and a network that together predict numbers."""

    def __init__(
        self,
        model_dir: Any = None,
        weight_column_name: str | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        refuse_options(
            _joint_linear_weights=_joint_linear_weights,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )
        head = RegressionHead(label_dimension, weight_column_name)
        wide = Wide(tuple(linear_feature_columns or ()), linear_optimizer)
        layers = (tuple(dnn_hidden_units or ()), dnn_activation_fn, dnn_dropout)
        deep = Deep(tuple(dnn_feature_columns or ()), dnn_optimizer, *layers)
        model_fn = combined_model_fn(head, wide, deep, gradient_clip_norm, fix_global_step_increment_bug)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)
