"""Lets an optimizer outside the graph, such as SciPy's, drive a session."""

from __future__ import annotations

import functools
import importlib
import math
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._contrib.opt import public


@public
class ExternalOptimizerInterface:
    """Shows the variables to an optimizer as one vector. A subclass defines `_minimize`.

    Each of `equalities` is to be held at 0, and each of `inequalities` at or above 0.
    """

    def __init__(
        self,
        loss: Any,
        var_list: Any = None,
        equalities: Any = None,
        inequalities: Any = None,
        var_to_bounds: Any = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self._loss = loss
        self._vars = tf.trainable_variables() if var_list is None else list(var_list)
        if not self._vars:
            raise ValueError("No variables to optimize.")
        self.optimizer_kwargs = optimizer_kwargs
        self._shapes = [variable.shape.as_list() for variable in self._vars]
        self._packed_bounds = None if var_to_bounds is None else self._pack_bounds(var_to_bounds)
        self._packed_var = self._pack(self._vars)
        self._packed_loss_grad = self._packed_gradient(loss)
        self._equalities = [(each, self._packed_gradient(each)) for each in equalities or []]
        self._inequalities = [(each, self._packed_gradient(each)) for each in inequalities or []]
        self._update_placeholders = [tf.placeholder(variable.dtype.base_dtype) for variable in self._vars]
        self._var_updates = [variable.assign(new) for variable, new in zip(self._vars, self._update_placeholders)]

    def _pack_bounds(self, var_to_bounds: Any) -> list[tuple[Any, Any]]:
        bounds: list[tuple[Any, Any]] = []
        for variable, shape in zip(self._vars, self._shapes):
            sides = var_to_bounds.get(variable, (-math.inf, math.inf))
            bounds.extend(zip(*(np.broadcast_to(side, shape).ravel() for side in sides)))
        return bounds

    @staticmethod
    def _pack(tensors: list[Any]) -> Any:
        return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)

    def _packed_gradient(self, value: Any) -> Any:
        pairs = zip(tf.gradients(value, self._vars), self._vars)
        return self._pack([tf.zeros_like(variable) if gradient is None else gradient for gradient, variable in pairs])

    def _unpack(self, vector: Any) -> list[Any]:
        ends = np.cumsum([math.prod(shape) for shape in self._shapes])
        return [part.reshape(shape) for part, shape in zip(np.split(vector, ends[:-1]), self._shapes)]

    def minimize(
        self,
        session: Any = None,
        feed_dict: Any = None,
        fetches: Any = None,
        step_callback: Any = None,
        loss_callback: Any = None,
        **run_kwargs: Any,
    ) -> None:
        """Runs the optimizer to its end, and stores the result in the variables.

        `loss_callback` gets the values of `fetches` at every evaluation, and `step_callback` the vector at every step.
        """
        session = session or tf.get_default_session()
        if session is None:
            raise ValueError("minimize needs a session: pass one, or call it inside `with tf.Session():`.")

        def evaluate(tensors: Any, vector: Any) -> Any:
            return session.run(tensors, {**dict(zip(self._vars, self._unpack(vector))), **(feed_dict or {})})

        def loss_and_gradient(vector: Any) -> list[Any]:
            loss, gradient, *extras = evaluate([self._loss, self._packed_loss_grad, *(fetches or [])], vector)
            if loss_callback is not None:
                loss_callback(*extras)
            return [loss, gradient]

        def functions(constraints: list[Any], part: int) -> list[Any]:
            return [functools.partial(evaluate, [constraint[part]]) for constraint in constraints]

        best = self._minimize(
            initial_val=session.run(self._packed_var),
            loss_grad_func=loss_and_gradient,
            equality_funcs=functions(self._equalities, 0),
            equality_grad_funcs=functions(self._equalities, 1),
            inequality_funcs=functions(self._inequalities, 0),
            inequality_grad_funcs=functions(self._inequalities, 1),
            packed_bounds=self._packed_bounds,
            step_callback=step_callback or (lambda vector: None),
            optimizer_kwargs=self.optimizer_kwargs,
        )
        session.run(self._var_updates, dict(zip(self._update_placeholders, self._unpack(best))), **run_kwargs)

    def _minimize(
        self,
        initial_val: Any,
        loss_grad_func: Any,
        equality_funcs: Any,
        equality_grad_funcs: Any,
        inequality_funcs: Any,
        inequality_grad_funcs: Any,
        packed_bounds: Any,
        step_callback: Any,
        optimizer_kwargs: Any,
    ) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _minimize.")


def _in_doubles(function: Any) -> Any:
    return lambda vector: np.asarray(function(vector)[0], np.float64)


@public
class ScipyOptimizerInterface(ExternalOptimizerInterface):
    """Runs `scipy.optimize.minimize`, which gets the other keywords. The default method is L-BFGS-B."""

    def _minimize(
        self,
        initial_val: Any,
        loss_grad_func: Any,
        equality_funcs: Any,
        equality_grad_funcs: Any,
        inequality_funcs: Any,
        inequality_grad_funcs: Any,
        packed_bounds: Any,
        step_callback: Any,
        optimizer_kwargs: Any,
    ) -> Any:
        def objective(vector: Any) -> tuple[float, Any]:
            loss, gradient = loss_grad_func(vector)
            return np.asarray(loss).item(), gradient.astype(np.float64)

        kinds = (("eq", equality_funcs, equality_grad_funcs), ("ineq", inequality_funcs, inequality_grad_funcs))
        constraints = [
            {"type": kind, "fun": _in_doubles(value), "jac": _in_doubles(gradient)}
            for kind, values, gradients in kinds
            for value, gradient in zip(values, gradients)
        ]
        ours = {"jac": True, "callback": step_callback, "constraints": constraints, "bounds": packed_bounds}
        for name in ours.keys() & optimizer_kwargs.keys():
            raise ValueError(f"{name} is set by ScipyOptimizerInterface. Use its own arguments, such as var_to_bounds.")
        result = importlib.import_module("scipy.optimize").minimize(
            objective, initial_val.astype(np.float64), **{"method": "L-BFGS-B", **optimizer_kwargs, **ours}
        )
        tf.logging.info("Optimization terminated with: %s. The objective is %f.", result.message, result.fun)
        return result.x
