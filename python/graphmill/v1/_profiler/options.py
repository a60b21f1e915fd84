"""What a profile counts and shows."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

_DEFAULTS: dict[str, Any] = {
    "max_depth": 10000,
    "min_params": 0,
    "min_float_ops": 0,
    "order_by": "name",
    "account_type_regexes": [".*"],
    "start_name_regexes": [".*"],
    "trim_name_regexes": [],
    "show_name_regexes": [".*"],
    "hide_name_regexes": [],
    "account_displayed_op_only": False,
    "select": ["params"],
    "output": "stdout",
}

TRAINABLE = "_trainable_variables"  # The made-up op type that trainable variables have too.
PARAMETER_OPTIONS = {**_DEFAULTS, "account_type_regexes": [TRAINABLE], "account_displayed_op_only": True}
ARITHMETIC_OPTIONS = {
    **_DEFAULTS,
    "min_float_ops": 1,
    "order_by": "float_ops",
    "account_displayed_op_only": True,
    "select": ["float_ops"],
}


def completed(options: dict[str, Any]) -> dict[str, Any]:
    """Returns the options with a default for each that is missing, and refuses those that need a run's figures."""
    options = {**_DEFAULTS, **options}
    measured = sorted({*options["select"], options["order_by"]} - {"name", "params", "float_ops"})
    measured += [key for key, value in options.items() if key.startswith("min_") and key not in _DEFAULTS and value]
    if measured:
        raise ValueError(
            f"tf.profiler counts 'params' and 'float_ops', and not {measured}."
            "\nFix: for times, run the program with `graphmill profile`, or use a Timeline."
        )
    return options


class ProfileOptionBuilder:
    """Builds the options of `profile`. Each method that changes one returns the builder."""

    def __init__(self, options: dict[str, Any] | None = None) -> None:
        self._options = copy.deepcopy({**_DEFAULTS, "max_depth": 100} if options is None else options)

    @staticmethod
    def trainable_variables_parameter() -> dict[str, Any]:
        """Returns the options that count the elements of the trainable variables."""
        return copy.deepcopy(PARAMETER_OPTIONS)

    @staticmethod
    def float_operation() -> dict[str, Any]:
        """Returns the options that count floating-point operations."""
        return copy.deepcopy(ARITHMETIC_OPTIONS)

    def build(self) -> dict[str, Any]:
        """Returns the options."""
        return copy.deepcopy(self._options)

    def _with(self, **changes: Any) -> ProfileOptionBuilder:
        self._options.update({key: value for key, value in changes.items() if value is not None})
        return self

    def with_max_depth(self, max_depth: int) -> ProfileOptionBuilder:
        """Shows only so many levels of scopes."""
        return self._with(max_depth=max_depth)

    def with_min_parameters(self, min_params: int) -> ProfileOptionBuilder:
        """Shows only what holds at least so many parameters."""
        return self._with(min_params=min_params)

    def with_min_float_operations(self, min_float_ops: int) -> ProfileOptionBuilder:
        """Shows only what takes at least so many operations."""
        return self._with(min_float_ops=min_float_ops)

    def with_accounted_types(self, account_type_regexes: Iterable[str]) -> ProfileOptionBuilder:
        """Counts only the ops whose types match."""
        return self._with(account_type_regexes=list(account_type_regexes))

    def with_node_names(
        self,
        start_name_regexes: list[str] | None = None,
        show_name_regexes: list[str] | None = None,
        hide_name_regexes: list[str] | None = None,
        trim_name_regexes: list[str] | None = None,
    ) -> ProfileOptionBuilder:
        """Chooses by name where to start showing, what to show, what to hide, and below what to stop."""
        return self._with(
            start_name_regexes=start_name_regexes,
            show_name_regexes=show_name_regexes,
            hide_name_regexes=hide_name_regexes,
            trim_name_regexes=trim_name_regexes,
        )

    def account_displayed_op_only(self, is_true: bool) -> ProfileOptionBuilder:
        """Says whether the totals leave out what is not shown."""
        return self._with(account_displayed_op_only=is_true)

    def with_empty_output(self) -> ProfileOptionBuilder:
        """Prints nothing."""
        return self._with(output="none")

    def with_stdout_output(self) -> ProfileOptionBuilder:
        """Prints the report."""
        return self._with(output="stdout")

    def with_file_output(self, outfile: str) -> ProfileOptionBuilder:
        """Writes the report to a file."""
        return self._with(output=f"file:outfile={outfile}")

    def order_by(self, attribute: str) -> ProfileOptionBuilder:
        """Sorts by "name", "params" or "float_ops"."""
        return self._with(order_by=attribute)

    def select(self, attributes: Iterable[str]) -> ProfileOptionBuilder:
        """Chooses the report's columns, of "params" and "float_ops"."""
        return self._with(select=list(attributes))
