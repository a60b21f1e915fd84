"""tf.data: input pipelines."""


def experimental(name: str) -> tuple[str, str]:
    """Returns both names of something that moved from contrib."""
    return f"data.experimental.{name}", f"contrib.data.{name}"
