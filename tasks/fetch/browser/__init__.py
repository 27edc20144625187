"""A second look at a page in Chromium, which reaches the network through our own fetcher alone."""
