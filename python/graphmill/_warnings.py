"""The warning for programs that run, but do what nobody meant."""


class TrapWarning(UserWarning):
    """The program behaves as it does on TensorFlow, and that is almost surely a mistake."""

    __module__ = "graphmill"
