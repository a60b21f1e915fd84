"""Tables that say which module holds each of the names that load when they are first used."""
