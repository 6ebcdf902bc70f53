"""The command line: thin commands over the Python API.

Commands import what they need when they run, so that `--help` and `explain` start quickly.
"""

import sys

import typer

from cohort_audit.cli.console import complain
from cohort_audit.cli.generate import generate
from cohort_audit.errors import InputError

app = typer.Typer(
    help="Audit language-model patients against a national health survey.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(generate)
app.callback()(lambda: None)


def main() -> None:
    """Run a command. Exit 0 when done, 1 when the work fell short, 2 on bad input."""
    try:
        app()
    except InputError as error:
        complain(str(error))
        sys.exit(2)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        complain(f"{error.strerror or error}{where}. Fix that, or choose another path, and rerun.")
        sys.exit(2)
