"""`dss recount`."""

import click


@click.command()
def recount() -> None:
    """Count the learned rules' evidence again."""
