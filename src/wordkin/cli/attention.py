"""``wordkin attention``."""

from typer import Typer

commands = Typer()
