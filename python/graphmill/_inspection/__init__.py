"""`graphmill inspect`: describes a file as a dict that JSON can hold, and prints that."""
