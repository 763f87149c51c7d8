"""Regions, signing and credentials, for both obstore and GDAL, against a loopback stand-in."""

import base64
import json
import os
import pickle
import time
import traceback
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from types import SimpleNamespace

import numpy as np
import pyarrow.fs
import pytest
import rasterio
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from solarscale.core.arrow_file_system import create_arrow_file_system
from solarscale.core.buckets.aws import get_aws_config
from solarscale.core.buckets.planetary_computer import convert_asset_url
from solarscale.core.errors import AccessDeniedError, RequestRejectedError, StorageError
from solarscale.core.object_stores import clear_credential_cache
from solarscale.core.storage import StoragePrefix, split_location
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.gdal_config import create_file_env, to_gdal_path
from tests.helpers.cloud import Response, run_cloud_server
from tests.helpers.stac import build_item
from tests.helpers.synthetic import paint_panels, write_raster

PIXELS = paint_panels((16, 16))
AWS_KEYS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"}
AZURE_KEY = base64.b64encode(b"dummy").decode()
DENIAL = Response(403, b"<Error><Code>AccessDenied</Code></Error>")


@pytest.fixture(scope="module")
def tiff_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiff") / "a.tif"
    write_raster(path, PIXELS)
    return path.read_bytes()


@pytest.fixture
def server(tiff_bytes):
    with run_cloud_server() as server:
        for directory in ("imagery", "atlas", "account/imagery"):
            server.objects[f"/{directory}/a.tif"] = tiff_bytes
        yield server


def read_object(url):
    prefix, key = split_location(url)
    return prefix.read(key)


def assert_readable(url):
    """Read with GDAL first, as a new worker does, and then with obstore."""
    with create_file_env(url), rasterio.open(to_gdal_path(url)) as dataset:
        assert np.array_equal(dataset.read().transpose(1, 2, 0), PIXELS)
    assert read_object(url).startswith(b"II")


def get_authorization(request):
    return request.headers.get("authorization", "")


def require_authorization(server, expected):
    """Deny the requests for objects whose query and Authorization header lack `expected`."""

    def check_request(request):
        is_authorized = expected in f"{request.query} {get_authorization(request)}"
        return None if is_authorized or request.path.startswith("/token") else DENIAL

    server.intercept = check_request


def test_each_bucket_is_signed_for_its_region(server):
    def check_region(request):
        region = "us-west-2" if request.path.startswith("/imagery") else "eu-west-1"
        if f"/{region}/s3/" in get_authorization(request):
            return None
        return Response(301, headers={"x-amz-bucket-region": region})

    os.environ.update(AWS_KEYS)
    server.intercept = check_region
    assert_readable("s3://imagery/a.tif")
    StoragePrefix("s3a://atlas").write("b", b"1")
    assert_readable("s3a://atlas/a.tif")
    assert [request.path for request in server.requests].count("/imagery") == 1


@pytest.mark.parametrize("environment", [{}, {"AWS_NO_SIGN_REQUEST": "YES"}])
def test_public_bucket_is_unsigned_and_private_bucket_signed(server, environment):
    def check_signing(request):
        is_private = request.path.startswith("/atlas")
        return None if bool(get_authorization(request)) == is_private else DENIAL

    os.environ.update(AWS_KEYS | environment)
    server.intercept = check_signing
    assert_readable("s3://imagery/a.tif")
    assert not StoragePrefix("s3://atlas").exists("b")
    StoragePrefix("s3://atlas").write("b", b"1")
    assert_readable("s3://atlas/a.tif")
    with pytest.raises(AccessDeniedError):
        StoragePrefix("s3://imagery").write("b", b"1")
    assert all(get_authorization(request) for request in server.requests if request.method == "PUT")


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_missing_credentials_allow_only_public_reads(server, scheme):
    assert_readable(f"{scheme}://imagery/a.tif")
    with pytest.raises(AccessDeniedError, match="no credentials were found for writing"):
        StoragePrefix(f"{scheme}://atlas").write("b", b"1")
    assert "/atlas/b" not in server.objects
    server.intercept = lambda request: DENIAL
    with pytest.raises(AccessDeniedError, match="No credentials were found"):
        read_object(f"{scheme}://atlas/a.tif")


def test_denial_is_not_reported_as_missing_object(server):
    os.environ.update(AWS_KEYS)
    server.intercept = lambda request: DENIAL if get_authorization(request) else Response(404)
    with pytest.raises(AccessDeniedError):
        StoragePrefix("s3://atlas").exists("atlas.json")


@pytest.mark.parametrize(
    ("scheme", "variable", "value", "header"),
    [
        ("s3", "AWS_REQUEST_PAYER", "requester", "x-amz-request-payer"),
        ("s3", "AWS_REQUEST_PAYER", "true", "x-amz-request-payer"),
        ("s3", "AWS_REQUEST_PAYER", "YES", "x-amz-request-payer"),
        ("gs", "GS_USER_PROJECT", "requester", "x-goog-user-project"),
    ],
)
def test_requester_pays_only_on_request(server, scheme, variable, value, header):
    os.environ.update(AWS_KEYS, GOOGLE_BEARER_TOKEN="dummy")
    server.intercept = lambda request: (
        None if request.headers.get(header) == "requester" else DENIAL
    )
    with pytest.raises(AccessDeniedError, match=variable):
        read_object(f"{scheme}://imagery/a.tif")
    os.environ[variable] = value
    clear_credential_cache()
    assert_readable(f"{scheme}://imagery/a.tif")


def write_certificate(path):
    """Write a self-signed certificate for 127.0.0.1, followed by its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
    )
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    encoding = serialization.Encoding.PEM
    key_bytes = key.private_bytes(
        encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(encoding) + key_bytes)


def test_profile_provides_endpoint_and_ca_bundle(tmp_path, tiff_bytes):
    certificate_path = tmp_path / "server.pem"
    write_certificate(certificate_path)
    with run_cloud_server(certificate_path) as server:
        server.objects["/imagery/a.tif"] = tiff_bytes
        (tmp_path / "config").write_text(
            f"[default]\nservices = own\nca_bundle = {certificate_path}\n"
            f"[services own]\ns3 =\n  endpoint_url = {server.url}\n"
        )
        os.environ["AWS_CONFIG_FILE"] = str(tmp_path / "config")
        del os.environ["AWS_ENDPOINT_URL"]
        assert get_aws_config().endpoint == server.url
        assert_readable("s3://imagery/a.tif")


def test_google_federated_token_is_sent_only_to_its_bucket(server, tmp_path):
    (tmp_path / "subject").write_text("subject")
    credentials = {
        "type": "external_account",
        "audience": "pool",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": f"{server.url}/token",
        "credential_source": {"file": str(tmp_path / "subject")},
    }
    (tmp_path / "credentials.json").write_text(json.dumps(credentials))
    os.environ["GOOGLE_APPLICATION_CREDENTIALS"] = str(tmp_path / "credentials.json")
    os.environ["GOOGLE_CLOUD_PROJECT"] = "project"
    server.objects["/token"] = {"access_token": "issued", "expires_in": 3600}
    require_authorization(server, "Bearer issued")
    assert_readable("gs://imagery/a.tif")
    assert [request.path for request in server.requests].count("/token") == 1

    server.intercept = lambda request: DENIAL if get_authorization(request) else None
    with create_file_env("gs://imagery/a.tif"):
        assert_readable(f"{server.url}/atlas/a.tif")


@pytest.mark.parametrize(
    ("url", "environment", "expected"),
    [
        (
            "az://imagery/a.tif",
            {"AZURE_STORAGE_ACCOUNT_NAME": "account", "AZURE_STORAGE_ACCOUNT_KEY": AZURE_KEY},
            "SharedKey account:",
        ),
        (
            "azure://imagery/a.tif",
            {"AZURE_STORAGE_ACCOUNT": "account", "AZURE_STORAGE_SAS_TOKEN": "?sv=1&sig=a%2Bb"},
            "sig=a+b",
        ),
        (
            "abfs://imagery/a.tif",
            {"AZURE_STORAGE_CONNECTION_STRING": f"AccountName=account;AccountKey={AZURE_KEY}"},
            "SharedKey account:",
        ),
        ("abfss://imagery@account.dfs.core.windows.net/a.tif", {}, "Bearer issued"),
    ],
)
def test_azure_credentials_reach_both_libraries(server, monkeypatch, url, environment, expected):
    token = SimpleNamespace(token="issued", expires_on=time.time() + 3600)
    identity = SimpleNamespace(get_token=lambda scope: token)
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", lambda: identity)
    os.environ.update(environment)
    require_authorization(server, expected)
    assert_readable(url)


def test_planetary_computer_token_is_fetched_and_renewed(server, monkeypatch):
    def issue_token(signature, lifetime):
        expiry = (datetime.now(UTC) + lifetime).isoformat()
        server.objects["/token/account/imagery"] = {"token": signature, "msft:expiry": expiry}
        require_authorization(server, signature)

    endpoint = f"{server.url}/{{account}}"
    monkeypatch.setattr("solarscale.core.buckets.planetary_computer._BLOB_ENDPOINT", endpoint)
    href = "https://account.blob.core.windows.net/imagery/a.tif"
    server.objects["/token/item.json"] = build_item(href, 0)
    assert convert_asset_url(href, ["https://example.invalid/item.json"]) == href
    assert convert_asset_url(href, [server.url]) == "pc://account.imagery/a.tif"
    issue_token("sig=first", timedelta(minutes=1))
    (raster,) = find_rasters([f"{server.url}/token/item.json"])
    assert_readable(raster.path)

    issue_token("sig=second", timedelta(minutes=45))
    server.requests.clear()
    assert_readable(raster.path)
    assert [request.path for request in server.requests].count("/token/account/imagery") == 1


def test_password_in_url_is_sent(server):
    require_authorization(server, base64.b64encode(b"user:p@ss").decode())
    assert_readable(server.url.replace("://", "://user:p%40ss@") + "/imagery/a.tif")


@pytest.mark.parametrize(
    ("status", "expected_type"),
    [
        (403, AccessDeniedError),
        (409, AccessDeniedError),
        (400, RequestRejectedError),
        (200, RequestRejectedError),
        (404, FileNotFoundError),
        (503, StorageError),
    ],
)
def test_failed_read_is_classified_and_redacted(server, status, expected_type):
    server.intercept = lambda request: Response(status, b"Invalid signature SECRET")
    prefix, key = split_location(f"{server.url}/a.tif?name=it's a&sig=SECRET")
    with pytest.raises(expected_type, match=r"/a\.tif") as error:
        prefix.read_with_metadata(key, (0, 1))
    assert error.type is expected_type
    assert "SECRET" not in "".join(traceback.format_exception(error.value))


def serve_listing(server, keys):
    """Answer S3 and Google listings with `keys`, whose sizes are those of the server's objects."""
    entries = "".join(
        f"<Contents><Key>{key}</Key><Size>{len(server.objects.get(f'/atlas/{key}', ''))}</Size>"
        "<LastModified>2024-01-01T00:00:00Z</LastModified></Contents>"
        for key in keys
    )
    server.objects["/atlas"] = f"<ListBucketResult>{entries}</ListBucketResult>".encode()


def test_directory_markers_are_not_files(server):
    prefix = StoragePrefix("s3://atlas/out")
    markers = ["out/", "out/a/", "out/a/b.zarr/"]
    serve_listing(server, markers)
    assert prefix.is_empty()
    server.objects["/atlas/out/a/empty"] = b""
    serve_listing(server, [*markers, "out/a/empty"])
    assert not prefix.is_empty()
    assert prefix.list_keys() == ["a/empty"]


def test_unlistable_key_is_named(server):
    serve_listing(server, ["old//x.txt"])
    with pytest.raises(StorageError, match=r"'old//x\.txt'.*Rename"):
        StoragePrefix("s3://atlas").list_keys()


def test_delete_ignores_missing_keys(server):
    os.environ["GOOGLE_BEARER_TOKEN"] = "dummy"
    StoragePrefix("gs://atlas").delete(["missing", "a.tif"])
    assert "/atlas/a.tif" not in server.objects


def test_object_too_large_to_copy_is_uploaded(server, monkeypatch, tiff_bytes):
    monkeypatch.setattr("solarscale.core.storage._MAX_COPY_BYTES", 100)
    monkeypatch.setattr("solarscale.core.storage._DOWNLOAD_PART_BYTES", 300)
    os.environ.update(AWS_KEYS)
    rejection = Response(400, b"<Error><Code>InvalidRequest</Code></Error>")
    server.intercept = lambda request: rejection if "x-amz-copy-source" in request.headers else None
    StoragePrefix("s3://atlas").copy("a.tif", "b.tif")
    assert server.objects["/atlas/b.tif"] == tiff_bytes


def test_arrow_file_system_copies_directories(tmp_path):
    (tmp_path / "source/nested").mkdir(parents=True)
    (tmp_path / "source/nested/state").write_bytes(b"1")
    (tmp_path / "target/nested").mkdir(parents=True)
    root = StoragePrefix.from_location(tmp_path / "store")
    file_system = pickle.loads(pickle.dumps(create_arrow_file_system(root)))
    pyarrow.fs.copy_files(tmp_path / "source", "run/0", destination_filesystem=file_system)
    assert root.list_keys() == ["run/0/nested/state"]
    pyarrow.fs.copy_files("run/0", tmp_path / "target", source_filesystem=file_system)
    assert (tmp_path / "target/nested/state").read_bytes() == b"1"
    file_system.delete_dir("run/0")
    assert file_system.get_file_info("run/0").type == pyarrow.fs.FileType.NotFound


def test_delete_tree_keeps_parent_directory(tmp_path):
    root = StoragePrefix.from_location(tmp_path / "checkpoints")
    root.write("run/state", b"1")
    (root / "run").delete_tree()
    assert os.listdir(root.location) == []
    root.delete_if_empty()
    assert os.listdir(tmp_path) == []
