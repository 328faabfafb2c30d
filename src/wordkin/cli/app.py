"""The ``wordkin`` program: its commands, and how it ends."""

import os
import signal
import sys
import warnings
from typing import Annotated, Any

from typer import Exit, Option, Typer

from wordkin.cli import attention, demo, figures, making, patterns, queries, study
from wordkin.cli.printing import progress_bars, say
from wordkin.runtime.errors import WordkinError, WordkinWarning

_INTERRUPTED = 130

app = Typer(
    help="Word vectors you can explain. To see it work, run: wordkin demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (demo, making, queries, study, figures):
    app.add_typer(group.commands)
app.add_typer(patterns.commands, name="patterns")
app.add_typer(attention.commands, name="attention")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"wordkin {version('wordkin')}", result=True)
        raise Exit


@app.callback()
def _program(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(args: list[str] | None = None) -> None:
    """Run one command. Bad input gives one message and exit status 2."""
    # A polite kill unwinds like Ctrl-C, which removes partial and scratch files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(), progress_bars():
            warnings.simplefilter("default", WordkinWarning)
            warnings.showwarning = _note
            app(args, prog_name="wordkin")
    except WordkinError as error:
        say(f"Error: {error}", style="red")
        sys.exit(2)
    except MemoryError:
        say("Error: out of memory. Give --memory a size that is really free.", style="red")
        sys.exit(2)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            # Files are cleaned up by now, and a normal exit would wait for running kernels.
            say("Stopped.")
            os._exit(_INTERRUPTED)
        raise


def _note(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Note: {message}", style="yellow")
