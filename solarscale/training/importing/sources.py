"""Finding the files of a network on disk or on the Hugging Face Hub."""

import re
from contextlib import suppress
from pathlib import Path

from solarscale.core.errors import InputError
from solarscale.core.locations import Location, redact_external_text, redact_url

SMP_CONFIG_FILE = "config.json"
SMP_WEIGHTS_FILE = "model.safetensors"
_NETWORK_SUFFIXES = (".safetensors", ".onnx")
_PICKLE_SUFFIXES = (".pt", ".pth", ".ckpt", ".bin", ".pkl")
_HUB_URL = re.compile(r"hf://(?P<repository>[^/@]+/[^/@]+)(@(?P<revision>[^/]+))?/?(?P<file>.*)")


def locate_network(path: Location, download_directory: Path) -> Path:
    """Return the safetensors or ONNX file that `path` names.

    Args:
        path: A file, a directory with one network, or `hf://OWNER/NAME[@REVISION][/FILE]`.
        download_directory: Receives the Hub's files.

    Raises:
        InputError: There is no such file, there are several, or there is only a pickle.
    """
    name = redact_url(str(path))
    if match := _HUB_URL.fullmatch(str(path)):
        return _download_network(name, match, download_directory)
    local_path = Path(path).expanduser()
    if not local_path.exists():
        raise InputError(f"{name}: no such file or directory. Use a path, or hf://OWNER/NAME.")
    files = sorted(local_path.iterdir()) if local_path.is_dir() else [local_path]
    networks = [file for file in files if file.suffix.lower() in _NETWORK_SUFFIXES]
    if local_path / SMP_WEIGHTS_FILE in networks:
        return local_path / SMP_WEIGHTS_FILE
    if len(networks) > 1:
        file_names = ", ".join(file.name for file in networks)
        raise InputError(f"{name} contains several networks: {file_names}. Name one file.")
    if not networks:
        raise _create_format_error(name, files)
    return networks[0]


def _create_format_error(name: str, files: list[Path]) -> InputError:
    if any(file.suffix.lower() in _PICKLE_SUFFIXES for file in files):
        return InputError(
            f"{name}: the weights are a pickle, which can execute code and is never loaded. Save "
            "them with save_pretrained or safetensors.torch.save_file, or export ONNX."
        )
    return InputError(f"{name} is not a network. Use a .safetensors or .onnx file.")


def _download_network(name: str, match: re.Match[str], directory: Path) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def download_file(file: Path) -> Path:
        path = hf_hub_download(
            match["repository"], file.as_posix(), revision=match["revision"], local_dir=directory
        )
        return Path(path)

    file = Path(match["file"])
    if file.suffix.lower() in _PICKLE_SUFFIXES:
        raise _create_format_error(name, [file])
    if file.suffix.lower() not in _NETWORK_SUFFIXES:
        file /= SMP_WEIGHTS_FILE
    sidecar_names = [SMP_CONFIG_FILE]
    if file.suffix.lower() == ".onnx":
        sidecar_names = [f"{file.name}.data", f"{file.name}_data"]
    try:
        network_path = download_file(file)
        for sidecar_name in sidecar_names:
            with suppress(EntryNotFoundError):
                download_file(file.with_name(sidecar_name))
    except (EntryNotFoundError, OSError, ValueError) as error:
        reason = redact_external_text(str(error)).partition("\n")[0]
        raise InputError(
            f"{name}: cannot download {file} ({reason}). Check the name, the connection and "
            "HF_TOKEN."
        ) from None
    return network_path
