"""The names that recurrent cells gave their variables before TensorFlow 1.2."""

from __future__ import annotations

import re

_CELLS = {
    "BasicLSTMCell": "basic_lstm_cell",
    "BasicRNNCell": "basic_rnn_cell",
    "GRUCell/Candidate": "gru_cell/candidate",
    "GRUCell/Gates": "gru_cell/gates",
    "LSTMCell": "lstm_cell",
}
_VARIABLES = {
    **dict.fromkeys(["Linear/Matrix", "W_0", "weights"], "kernel"),
    **dict.fromkeys(["Linear/Bias", "B", "biases"], "bias"),
}
_OLD_NAME = re.compile(f"(.*/)?({'|'.join([*_CELLS, *_CELLS.values()])})/({'|'.join(_VARIABLES)})")


def current_name(name: str) -> str:
    """Returns "a/lstm_cell/kernel" for "a/LSTMCell/W_0" or "a/lstm_cell/weights", and any other name as it is."""
    match = _OLD_NAME.fullmatch(name)
    if match is None:
        return name
    scope, cell, variable = match.groups("")
    return f"{scope}{_CELLS.get(cell, cell)}/{_VARIABLES[variable]}"
