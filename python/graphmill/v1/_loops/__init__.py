"""Training and evaluation loops: the sessions that initialise, restore, save and summarise by themselves."""
