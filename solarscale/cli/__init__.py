"""The command-line interface. It is the only package that prints.

Each command imports its implementation when it runs, so that `--help` loads no large library.
"""

import atexit
import gc
import sys
import traceback
from collections.abc import Callable
from typing import Annotated

import typer

from solarscale.cli.change import run_change
from solarscale.cli.cost import cost_app
from solarscale.cli.evaluate import run_evaluate
from solarscale.cli.export import run_export
from solarscale.cli.inspect import run_inspect
from solarscale.cli.model import model_app
from solarscale.cli.options import StrictCommand
from solarscale.cli.predict import run_predict
from solarscale.cli.prune import run_prune
from solarscale.cli.query import run_query
from solarscale.cli.reconcile import run_reconcile
from solarscale.cli.register import run_register
from solarscale.cli.release import release_app
from solarscale.cli.report import run_report
from solarscale.cli.review import review_app
from solarscale.cli.run import run_pipeline
from solarscale.cli.scan import run_scan
from solarscale.cli.signals import install_signal_handlers
from solarscale.cli.stats import run_stats
from solarscale.cli.status import run_status
from solarscale.cli.sweep import run_sweep
from solarscale.cli.train import run_train
from solarscale.cli.view import run_view
from solarscale.core.locations import redact_external_text
from solarscale.core.version import __version__

_GC_THRESHOLD = 50_000
"""Allocations between garbage collections. Python's default spends 0.2 s on a scan's imports."""

# In the order of `--help`: commands that read imagery, then commands that read an atlas.
_COMMANDS: dict[str, Callable[..., None]] = {
    "predict": run_predict,
    "inspect": run_inspect,
    "train": run_train,
    "evaluate": run_evaluate,
    "sweep": run_sweep,
    "scan": run_scan,
    "status": run_status,
    "run": run_pipeline,
    "change": run_change,
    "register": run_register,
    "stats": run_stats,
    "reconcile": run_reconcile,
    "query": run_query,
    "report": run_report,
    "view": run_view,
    "export": run_export,
    "prune": run_prune,
}

app = typer.Typer(
    help="Map solar panels in aerial imagery at national scale, and track them across years.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name, _callback in _COMMANDS.items():
    app.command(_name, cls=StrictCommand)(_callback)
app.add_typer(cost_app, name="cost")
app.add_typer(model_app, name="model")
app.add_typer(release_app, name="release")
app.add_typer(review_app, name="review")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(__version__)
        raise typer.Exit


def _print_redacted_traceback(_: object, error: BaseException, __: object) -> None:
    """A library's exception may quote a signed URL."""
    print(redact_external_text("".join(traceback.format_exception(error))), end="", file=sys.stderr)


@app.callback()
def _prepare_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    # This runs before a command imports its implementation, which a signal must not interrupt.
    install_signal_handlers()
    sys.excepthook = _print_redacted_traceback


def _skip_final_collections() -> None:
    """Exit faster, unless Triton is loaded, whose bindings report uncollected objects as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    """Run the `solarscale` command with the arguments of this process."""
    # Summaries contain "km²", which must not fail on a log that accepts only ASCII.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(_skip_final_collections)
    app(prog_name="solarscale")
