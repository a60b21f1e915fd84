"""The ready-made estimators: a linear model or a network, with a head that says what its logits mean."""
