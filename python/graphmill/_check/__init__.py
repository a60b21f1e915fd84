"""`graphmill check`: what would stop a project from running, found by reading it."""
