"""Events and time to actions, and who may enter when. Pure: no files, clocks or pins."""
