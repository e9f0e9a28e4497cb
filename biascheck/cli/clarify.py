import click


@click.command()
def clarify() -> int:
    return 0
