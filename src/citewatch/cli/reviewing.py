"""`review`."""

import click


@click.command()
def review() -> None:
    """Audit the judge."""
