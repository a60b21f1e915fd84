"""Sizes as they are typed, such as 512M."""

import re


def byte_count(size: str, setting: str) -> int:
    """Returns the bytes in a size that was given for this setting."""
    match = re.fullmatch(r"([1-9][0-9]*)([KMGT]?)", size.upper())
    if match is None:
        raise ValueError(f"{setting} must be a whole number of bytes, or of K, M, G or T, not {size!r}")
    return int(match[1]) << 10 * ["", "K", "M", "G", "T"].index(match[2])
