"""Feature columns: descriptions of how raw features become the input of a model."""
