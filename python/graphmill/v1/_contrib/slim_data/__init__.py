"""slim's data sets: where the records are, how to read them, and how to decode them."""
