"""Command-line flags, logging, versions and the names of protocol buffers."""
