"""From URLs to replies."""
