"""Finding out what is wrong: the doctor, the measures of a picture, and its drawings."""
