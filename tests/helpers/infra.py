"""Reading the deployment files in `infra/`."""

import shlex
from pathlib import Path

import yaml

from tests.helpers.paths import REPOSITORY_ROOT

INFRA_DIRECTORY = REPOSITORY_ROOT / "infra"


def read_documents(relative_path):
    """Return the YAML documents of a file in `infra/`."""
    return list(yaml.safe_load_all((INFRA_DIRECTORY / relative_path).read_text()))


def read_ray_job(name):
    """Return the RayJob in `infra/kubernetes/<name>.yaml`."""
    (job,) = read_documents(f"kubernetes/{name}.yaml")
    return job


def read_entry_point(name):
    """Return the path in this repository of a RayJob's script, and the script's arguments."""
    _, script, *arguments = shlex.split(read_ray_job(name)["spec"]["entrypoint"])
    return REPOSITORY_ROOT / Path(script).relative_to("/opt/solarscale"), arguments
