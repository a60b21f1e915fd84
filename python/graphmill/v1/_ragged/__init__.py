"""Ragged tensors, whose rows differ in length."""

from graphmill.v1._ragged import dispatch  # noqa: F401  It completes RaggedTensor, whichever module is asked for first.
