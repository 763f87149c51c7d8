"""Maps solar panels over whole countries, year after year.

Each command is a function of the same name. Functions are imported on first use, which keeps
`import solarscale` fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solarscale.core.errors import IncompleteError, InputError, SolarscaleError
from solarscale.core.version import __version__ as __version__

if TYPE_CHECKING:
    from solarscale.analysis.aggregation.stats import stats
    from solarscale.analysis.change_detection.change import change
    from solarscale.analysis.cost.compare import cost_compare
    from solarscale.analysis.cost.compute import cost_compute
    from solarscale.analysis.cost.survey import cost_survey
    from solarscale.analysis.reconciliation.reconcile import reconcile
    from solarscale.analysis.releases.diff import release_diff
    from solarscale.analysis.releases.release import release_create, release_list
    from solarscale.analysis.review_commands import (
        review_estimate,
        review_export,
        review_import,
        review_labels,
        review_queue,
        review_sample,
    )
    from solarscale.analysis.sql.query import query
    from solarscale.analysis.system_register.register import register
    from solarscale.atlas.datasets import open_rasters
    from solarscale.atlas.prune import prune
    from solarscale.evaluation.evaluate import evaluate
    from solarscale.evaluation.sweeps.sweep import sweep
    from solarscale.inference.inspect import inspect
    from solarscale.inference.scan import scan
    from solarscale.inference.status import status
    from solarscale.outputs.exporters.export import export
    from solarscale.outputs.html_report.report import report
    from solarscale.outputs.prediction.predict import predict
    from solarscale.outputs.viewer.view import view
    from solarscale.pipeline.run import run
    from solarscale.training.importing.model_import import model_import
    from solarscale.training.train import train

__all__ = [
    "IncompleteError",
    "InputError",
    "SolarscaleError",
    "change",
    "cost_compare",
    "cost_compute",
    "cost_survey",
    "evaluate",
    "export",
    "inspect",
    "model_import",
    "open_rasters",
    "predict",
    "prune",
    "query",
    "reconcile",
    "register",
    "release_create",
    "release_diff",
    "release_list",
    "report",
    "review_estimate",
    "review_export",
    "review_import",
    "review_labels",
    "review_queue",
    "review_sample",
    "run",
    "scan",
    "stats",
    "status",
    "sweep",
    "train",
    "view",
]

_FUNCTION_MODULES = {
    "change": "analysis.change_detection.change",
    "cost_compare": "analysis.cost.compare",
    "cost_compute": "analysis.cost.compute",
    "cost_survey": "analysis.cost.survey",
    "evaluate": "evaluation.evaluate",
    "export": "outputs.exporters.export",
    "inspect": "inference.inspect",
    "model_import": "training.importing.model_import",
    "open_rasters": "atlas.datasets",
    "predict": "outputs.prediction.predict",
    "prune": "atlas.prune",
    "query": "analysis.sql.query",
    "reconcile": "analysis.reconciliation.reconcile",
    "release_create": "analysis.releases.release",
    "release_diff": "analysis.releases.diff",
    "release_list": "analysis.releases.release",
    "register": "analysis.system_register.register",
    "report": "outputs.html_report.report",
    "review_estimate": "analysis.review_commands",
    "review_export": "analysis.review_commands",
    "review_import": "analysis.review_commands",
    "review_labels": "analysis.review_commands",
    "review_queue": "analysis.review_commands",
    "review_sample": "analysis.review_commands",
    "run": "pipeline.run",
    "scan": "inference.scan",
    "stats": "analysis.aggregation.stats",
    "status": "inference.status",
    "sweep": "evaluation.sweeps.sweep",
    "train": "training.train",
    "view": "outputs.viewer.view",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _FUNCTION_MODULES:
        raise AttributeError(f"module 'solarscale' has no attribute '{name}'")
    from solarscale.api import wrap_public_function

    module = import_module(f"solarscale.{_FUNCTION_MODULES[name]}")
    return wrap_public_function(getattr(module, name))
