"""A real S3 server on loopback: SeaweedFS, which conda-forge has as `seaweedfs`."""

import json
import shutil
import socket
import subprocess
import uuid
from contextlib import ExitStack, suppress

import pytest

from tests.support.processes import eventually, free_port

# With these, boto3 looks for credentials and servers nowhere else.
KEYS = {
    "AWS_ACCESS_KEY_ID": "tests",
    "AWS_SECRET_ACCESS_KEY": "only-for-tests",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_MAX_ATTEMPTS": "1",
}


def no_server():
    return KEYS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}", "CURATORIUM_S3_URL": "s3://away"}


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    """The variables that lead to it."""
    if (program := shutil.which("weed")) is None:
        pytest.skip("no weed (SeaweedFS) on PATH")
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError

    folder = tmp_path_factory.mktemp("s3")
    key, secret = KEYS["AWS_ACCESS_KEY_ID"], KEYS["AWS_SECRET_ACCESS_KEY"]
    identity = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    with ExitStack() as held:  # all at once, so that no two are the same
        ports = {
            f"{part}.port{kind}": held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
    options = {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "s3.port.iceberg": 0}
    options |= {"dir": folder, "s3.config": folder / "s3.json", "master.volumeSizeLimitMB": 64, **ports}
    options |= {"master.raftHashicorp": "true", "master.electionTimeout": "1s", "volume.minFreeSpace": 0}
    command = [
        program,
        "-logdir",
        folder,
        "server",
        "-s3",
        *(f"-{name}={value}" for name, value in options.items()),
    ]
    variables = KEYS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}"}
    with (folder / "log").open("w") as log, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        client = boto3.Session().client("s3")

        def is_ready():
            assert server.poll() is None, (folder / "log").read_text()[-2000:]
            with suppress(BotoCoreError, ClientError):
                if not client.list_buckets()["Buckets"]:
                    client.create_bucket(Bucket="museum")
                # It takes one write, and then warms up for 15 seconds, in which writes stall or fail.
                return all(client.put_object(Bucket="museum", Key="ready", Body=b"yes") for _ in range(3))
            return False

        try:
            eventually(is_ready)
            yield variables
        finally:
            server.kill()
            server.wait()


def new_bucket_url():
    return f"s3://museum/{uuid.uuid4().hex}"
