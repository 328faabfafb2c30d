"""``python -m wordkin``."""

from wordkin.cli.app import main

main()
