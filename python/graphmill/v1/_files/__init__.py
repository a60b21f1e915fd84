"""Files by name, file objects and record files."""
