"""A real S3 server (seaweedfs) on loopback, with dummy credentials and one bucket."""

import json
import os
import shutil
import signal
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

import fsspec

from tests.support.programs import free_ports, serving


@dataclass(frozen=True)
class S3:
    endpoint_url: str
    bucket: str = "citewatch"
    key: str = "test-only-key"
    secret: str = "test-only-secret"

    @property
    def storage_options(self):
        return {"endpoint_url": self.endpoint_url, "key": self.key, "secret": self.secret}

    @property
    def environment(self):
        """Points any S3 client at this server, and at nothing else."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint_url,
            "AWS_ACCESS_KEY_ID": self.key,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def filesystem(self):
        return fsspec.filesystem("s3", **self.storage_options, use_listings_cache=False, skip_instance_cache=True)


def _make_bucket(server):
    filesystem = server.filesystem()
    if not filesystem.exists(server.bucket):
        filesystem.mkdir(server.bucket)
    # The S3 port answers before there is a volume to write to.
    filesystem.pipe_file(f"{server.bucket}/ready", b"ready")
    filesystem.rm_file(f"{server.bucket}/ready")


@contextmanager
def s3_server():
    """While the block lasts, `S3.environment` is also part of `os.environ`."""
    weed = shutil.which("weed")
    assert weed, "seaweedfs's `weed` (4.18 or later) is not on PATH"
    flags = [f"-{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    server = S3(f"http://127.0.0.1:{ports['-s3.port']}")
    identity = {
        "name": "tests",
        "credentials": [{"accessKey": server.key, "secretKey": server.secret}],
        "actions": ["Admin", "Read", "List", "Write"],
    }
    with tempfile.TemporaryDirectory(prefix="citewatch-s3-") as name, mock.patch.dict(os.environ, server.environment):
        folder = Path(name)
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [
            *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-s3", "-s3.ip.bind=127.0.0.1", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"),
            *(f"-s3.localSocket={folder}/s3.sock", f"-filer.localSocket={folder}/filer.sock"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0", "-master.peers=none"),
            *(f"{flag}={port}" for flag, port in ports.items()),
        ]
        is_ready = partial(_make_bucket, server)
        try:
            with serving(command, log=folder / "log", is_ready=is_ready, stop_signal=signal.SIGKILL, cwd=folder):
                yield server
        finally:
            fsspec.get_filesystem_class("s3").clear_instance_cache()  # a cached client remembers this server's address
            for port in ports.values():
                for left_behind in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                    left_behind.unlink()
