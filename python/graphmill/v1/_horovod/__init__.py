"""Horovod's API on Open MPI. The import hook offers it as `horovod`."""
