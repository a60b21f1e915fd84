"""Presents the times that the engine records: `graphmill run --profile`, RunMetadata and timelines."""
