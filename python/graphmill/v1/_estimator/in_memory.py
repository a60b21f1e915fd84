"""Using an Estimator's model without going through files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.estimator import Estimator, InputFn
from graphmill.v1._estimator.export_outputs import DEFAULT_SIGNATURE
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._loops.hook import SessionRunContext, SessionRunHook, SessionRunValues
from graphmill.v1._saved_model.loader import Predictor


class InMemoryEvaluatorHook(SessionRunHook):
    """Evaluates the variables of a training session at its start, every `every_n_iter` steps, and at its end."""

    def __init__(
        self,
        estimator: Estimator,
        input_fn: InputFn,
        steps: int | None = None,
        hooks: Iterable[Any] | None = None,
        name: str | None = None,
        every_n_iter: int = 100,
    ) -> None:
        if every_n_iter is None or every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be positive, but is {every_n_iter}.")
        self._estimator = estimator
        self._arguments = (input_fn, steps, hooks)
        self._name = name
        self._every_n_iter = every_n_iter

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Evaluates the model as it starts."""
        self._runs = 0
        self._evaluate(session)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Evaluates if that is due."""
        self._runs += 1
        if self._runs % self._every_n_iter == 0:
            self._evaluate(run_context.session)

    def end(self, session: Any) -> None:
        """Evaluates the final model."""
        self._evaluate(session)

    def _evaluate(self, training: Any) -> None:
        trained = {variable.name: variable for variable in training.graph.get_collection(tf.GraphKeys.GLOBAL_VARIABLES)}

        def copy_variables(scaffold: Any, session: Any) -> None:
            for variable in tf.global_variables():
                if variable.name in trained:
                    variable.load(training.run(trained[variable.name]), session)

        estimator = self._estimator
        with estimator._new_graph():
            evaluation = estimator._build_evaluation(*self._arguments, checkpoint_path=None)
            scaffold = tf.train.Scaffold(init_fn=copy_variables, copy_from_scaffold=evaluation.scaffold)
            evaluation._replace(scaffold=scaffold).run(None, estimator.config, estimator.eval_dir(self._name))


@entry_point
def from_estimator(
    estimator: Estimator,
    serving_input_receiver_fn: Callable[[], Any],
    output_key: str | None = None,
    graph: Any = None,
    config: Any = None,
) -> Predictor:
    """Returns one of the model's export outputs as a function, with the variables of its latest checkpoint."""
    with (graph or tf.Graph()).as_default():
        tf.train.get_or_create_global_step()
        receiver, spec = estimator._build_serving(serving_input_receiver_fn)
        key = output_key or DEFAULT_SIGNATURE
        if key not in spec.export_outputs:
            raise KeyError(f"The model has no export output '{key}', only {sorted(spec.export_outputs)}.")
        signature = spec.export_outputs[key].as_signature_def(receiver.receiver_tensors)
        feeds, fetches = (
            {name: tf.saved_model.get_tensor_from_tensor_info(info) for name, info in side.items()}
            for side in (signature.inputs, signature.outputs)
        )
        creator = tf.train.ChiefSessionCreator(spec.scaffold, config=config, checkpoint_dir=estimator.model_dir)
        return Predictor(creator.create_session(), feeds, fetches)
