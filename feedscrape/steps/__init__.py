"""Steps: fragments in, fragments out. Rules, filters and `inspect` all run the same ones."""
