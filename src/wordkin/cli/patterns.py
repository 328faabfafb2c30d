"""``wordkin patterns``."""

from typer import Typer

commands = Typer()
