"""Queues, readers, and the input pipelines that threads run through them."""
