"""Records, enums, settings and Arrow schemas. Imports nothing else of citewatch."""
