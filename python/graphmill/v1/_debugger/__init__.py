"""tensorflow.python.debug: a session that stops after a run and shows the tensors that it computed."""
