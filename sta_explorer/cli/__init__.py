"""The `sta` command. Commands import what they need when they run, so that `--help` is quick."""

import click

from sta_explorer.cli.apply import apply
from sta_explorer.cli.clusters import clusters
from sta_explorer.cli.common import Commands
from sta_explorer.cli.inspect import inspect
from sta_explorer.cli.serve import serve
from sta_explorer.cli.storage import storage
from sta_explorer.cli.sweep import sweep
from sta_explorer.cli.train import train


@click.group(cls=Commands, commands=[serve, inspect, train, apply, sweep, clusters, storage])
@click.version_option(package_name="sta-explorer")
def main() -> None:
    """Map a table with the Soft-supervised Topological Autoencoder."""
