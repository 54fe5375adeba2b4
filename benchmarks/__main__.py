"""Runs the benchmarks and prints one Markdown table."""

import logging
from importlib import import_module

import click

JOBS = (
    "fitting",
    "shapes",
    "scaling",
    "commands",
    "loading",
    "parsing",
    "deciding",
    "checking",
    "exporting",
    "serving",
    "workbench",
    "compact",
    "spark",
)


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@click.command()
@click.argument("jobs", nargs=-1, type=click.Choice(JOBS))
@click.option("--rows", default=1_000_000, show_default=True, help="The size of the large table.")
def main(jobs, rows):
    logging.getLogger("dss").setLevel(logging.ERROR)
    click.echo("| job | unit | dss | peers, and how many times better dss is |\n| --- | --- | --- | --- |")
    for job in jobs or JOBS:
        for result in import_module(f"benchmarks.{job}").run(rows):
            power = 1 if result.unit.endswith("/s") else -1
            peers = [f"{name} {figure(x)} ({figure((result.ours / x) ** power)}×)" for name, x in result.peers.items()]
            click.echo(f"| {result.job} | {result.unit} | {figure(result.ours)} | {'; '.join(peers)} |")


main()
