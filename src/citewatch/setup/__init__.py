"""Getting started: a first settings file, and a check of what it names."""
