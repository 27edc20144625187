"""A generated log and web that reproduce a published audit."""
