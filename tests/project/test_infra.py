"""The deployment files, checked against their schemas and against the CLI that they call."""

import json
import os
import re
import subprocess

import jsonschema
import pytest
import typer
import yaml

from solarscale.cli import app
from tests.helpers.infra import INFRA_DIRECTORY, read_documents, read_entry_point, read_ray_job

RAY_JOB_NAMES = ("train", "scan", "yearly")

# `get` prints and consumes the first line of the file `states`. Other commands are logged.
FAKE_KUBECTL = """
if [ "$1" != get ]; then echo "$1" >> commands; exit; fi
state=$(head -1 states)
sed -i.old 1d states
[ "$state" != down ] && echo "$state"
"""


def forbid_unknown_fields(schema):
    """Kubernetes silently drops unknown fields, so a misspelled one must fail validation here."""
    if not isinstance(schema, dict):
        return schema
    schema = {key: forbid_unknown_fields(value) for key, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    return schema


@pytest.fixture(scope="module")
def ray_job_validator(shared_directory):
    with open(shared_directory / "schemas/kuberay/ray.io_rayjobs.yaml") as file:
        versions = yaml.load(file, yaml.CSafeLoader)["spec"]["versions"]
    (version,) = [version for version in versions if version["name"] == "v1"]
    return jsonschema.Draft4Validator(forbid_unknown_fields(version["schema"]["openAPIV3Schema"]))


@pytest.fixture(params=RAY_JOB_NAMES)
def ray_job(request):
    return read_ray_job(request.param)


@pytest.fixture
def cluster_spec(ray_job):
    return ray_job["spec"]["rayClusterSpec"]


@pytest.fixture
def cron_job_spec():
    return read_documents("kubernetes/schedule.yaml")[0]["spec"]


@pytest.fixture
def schedule_container(cron_job_spec):
    (container,) = cron_job_spec["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    return container


def test_ray_job_matches_kuberay_schema(ray_job_validator, ray_job):
    ray_job_validator.validate(ray_job)
    ray_job["spec"]["rayClusterSpec"]["workerGroupSpecs"][0]["maxReplica"] = 1
    assert not ray_job_validator.is_valid(ray_job)


def test_ray_job_requires_token_and_shuts_down(ray_job, cluster_spec):
    assert cluster_spec["authOptions"] == {"mode": "token"}
    assert ray_job["spec"]["shutdownAfterJobFinishes"]


def test_ray_job_version_matches_dockerfile(cluster_spec):
    dockerfile = (INFRA_DIRECTORY / "Dockerfile").read_text()
    assert f"RAY_VERSION={cluster_spec['rayVersion']}\n" in dockerfile


def test_ray_job_autoscales_spot_gpu_workers(cluster_spec):
    (worker_group,) = cluster_spec["workerGroupSpecs"]
    worker_pod = worker_group["template"]["spec"]
    assert cluster_spec["enableInTreeAutoscaling"]
    assert worker_group["minReplicas"] < worker_group["maxReplicas"]
    assert "spot" in worker_pod["nodeSelector"].values()
    assert worker_pod["containers"][0]["resources"]["limits"]["nvidia.com/gpu"]


def test_ray_job_protects_head_from_eviction(cluster_spec):
    annotations = cluster_spec["headGroupSpec"]["template"]["metadata"]["annotations"]
    assert annotations["karpenter.sh/do-not-disrupt"] == "true"


def test_ray_job_submitter_is_guarded_like_head(ray_job, cluster_spec):
    head = cluster_spec["headGroupSpec"]["template"]
    submitter = ray_job["spec"]["submitterPodTemplate"]
    assert submitter["metadata"] == head["metadata"]
    assert submitter["spec"]["restartPolicy"] == "Never"
    for key in ("nodeSelector", "securityContext"):
        assert submitter["spec"][key] == head["spec"][key]
    for key in ("image", "securityContext"):
        assert submitter["spec"]["containers"][0][key] == head["spec"]["containers"][0][key]


def test_ray_job_selects_nodes_that_run_image(cluster_spec):
    pod = cluster_spec["workerGroupSpecs"][0]["template"]["spec"]
    (selector,) = pod["affinity"]["nodeAffinity"].values()
    (gpu_expression,) = selector["nodeSelectorTerms"][0]["matchExpressions"]
    assert pod["nodeSelector"]["kubernetes.io/arch"] == "amd64"
    assert gpu_expression["operator"] == "In"
    assert "v100" not in gpu_expression["values"]


def test_dockerfile_pins_torch_like_makefile():
    makefile = (INFRA_DIRECTORY.parent / "Makefile").read_text()
    requirements = re.search(r"^TORCH := (.*)", makefile, re.MULTILINE)[1]
    assert f'TORCH="{requirements}"' in (INFRA_DIRECTORY / "Dockerfile").read_text()


def test_ray_job_pods_are_unprivileged(cluster_spec):
    accounts = read_documents("kubernetes/accounts.yaml")
    account_names = [account["metadata"]["name"] for account in accounts]
    autoscaler_context = cluster_spec["autoscalerOptions"]["securityContext"]
    assert autoscaler_context["allowPrivilegeEscalation"] is False
    for group in (cluster_spec["headGroupSpec"], *cluster_spec["workerGroupSpecs"]):
        pod = group["template"]["spec"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert pod["serviceAccountName"] in account_names


@pytest.mark.parametrize(
    ("job_name", "command"), [("train", "train"), ("scan", "scan"), ("yearly", "run")]
)
def test_entry_point_uses_existing_script_and_options(job_name, command):
    script, arguments = read_entry_point(job_name)
    assert f'["{command}", ' in script.read_text()
    context = typer.main.get_command(app).commands[command].make_context(command, arguments)
    assert context.params["device"] == "cuda"


def test_launcher_config_matches_ray_schema():
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(read_documents("ray-cluster.yaml")[0])
    validate_config(config)
    assert config["auth_mode"] == "token"
    assert config["head_setup_commands"] == config["worker_setup_commands"] == []
    assert f"--env AWS_REGION={config['provider']['region']}" in config["docker"]["run_options"]
    assert "0.0.0.0" not in json.dumps(config)


def test_docker_images_run_as_non_root_user():
    dockerfile = (INFRA_DIRECTORY / "Dockerfile").read_text()
    _, *stages = re.split(r"^FROM \S+ AS ", dockerfile, flags=re.MULTILINE)
    last_lines = {stage.split()[0]: stage.strip().splitlines()[-1] for stage in stages}
    assert last_lines["cpu"] == last_lines["cuda"] == "USER 1000"


def test_bucket_policy_restricts_writes_to_each_role_output():
    statements = json.loads((INFRA_DIRECTORY / "bucket-policy.json").read_text())["Statement"]
    grants = {
        (role.rpartition("-")[2], action, resource.partition("/")[2])
        for statement in statements
        if statement["Effect"] == "Allow"
        for role in statement["Principal"]["AWS"]
        for action in statement["Action"]
        for resource in statement["Resource"]
    }
    write_grants = {
        (role, prefix) for role, action, prefix in grants if not re.match("s3:(Get|List)", action)
    }
    assert write_grants == {("scan", "atlas/*"), ("head", "atlas/*"), ("train", "models/*")}
    assert not [action for _, action, _ in grants if "*" in action]


def test_infra_files_contain_no_secret():
    secret = re.compile(r"AKIA|PRIVATE KEY|://\S+:\S+@|kind: Secret|(?i:secret_access|auth_token)")
    paths = [path for path in INFRA_DIRECTORY.rglob("*") if path.is_file()]
    assert paths
    assert not [path for path in paths if secret.search(path.read_text())]


@pytest.mark.parametrize(
    ("states", "expected_exit_code", "expected_commands"),
    [
        (["", "j:Initializing", "down", "j:Running", "j:Complete"], 0, ["delete", "create"]),
        (["j:Failed", "j:Retrying", "j:Failed"], 1, ["delete", "create"]),
        (["j:Complete", "j:ValidationFailed"], 1, ["delete", "create"]),
        (["j:Running"], 1, []),
        (["j:"], 1, []),
        (["down"], 1, []),
    ],
)
def test_schedule_script_never_starts_second_job(
    schedule_container, tmp_path, states, expected_exit_code, expected_commands
):
    for name, script in {"sleep": "", "kubectl": FAKE_KUBECTL}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "states").write_text("\n".join(states) + "\n")
    (tmp_path / "commands").touch()
    command = schedule_container["command"] + schedule_container["args"]
    process = subprocess.run(command, cwd=tmp_path, env={"PATH": f"{tmp_path}:{os.defpath}"})
    assert process.returncode == expected_exit_code
    assert (tmp_path / "commands").read_text().split() == expected_commands
    assert not (tmp_path / "states").read_text()


def test_schedule_forbids_concurrent_runs(cron_job_spec):
    assert cron_job_spec["concurrencyPolicy"] == "Forbid"


def test_schedule_script_names_yearly_job(schedule_container):
    job_name = read_ray_job("yearly")["metadata"]["name"]
    assert f"rayjob/{job_name}\n" in schedule_container["args"][0]
