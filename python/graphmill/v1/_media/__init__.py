"""Image and sound files, and audio features, which are imported when they are first used."""
