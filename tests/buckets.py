"""A real S3 store on loopback: SeaweedFS, installed on first use."""

import json
import subprocess
import time
import uuid
from pathlib import Path
from typing import Self

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from webapp.launcher.install import install_missing
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.programs import Program
from webapp.launcher.supervisor import Supervisor

SEAWEEDFS = Program(
    "SeaweedFS", ("weed",), "version", (4, 0), conda="seaweedfs", apt="seaweedfs", brew="seaweedfs", is_service=False
)
ACCESS_KEY, SECRET_KEY, BUCKET = "tester", "a-secret-for-tests", "vto"
PATIENCE_S = 300.0
"""Only ends a test that hangs."""


class Seaweed:
    """`with Seaweed(folder) as s3:`, then `Site(env=s3.settings())`. It can be stopped, and started again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        with Supervisor(folder) as supervisor:
            install_missing([SEAWEEDFS], supervisor, print)
        held = {f"{part}.port{kind}": Port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")}
        self._ports = {name: port.release() for name, port in held.items()}
        self.endpoint = f"http://{LOOPBACK}:{self._ports['s3.port']}"
        keys = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}
        tester = {"name": ACCESS_KEY, "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [tester]}))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def settings(self) -> dict[str, str]:
        """For a new, empty store: a folder of the one bucket, since each bucket costs SeaweedFS several volumes."""
        return {
            "VTO_S3_URL": f"{self.endpoint}/{BUCKET}/{uuid.uuid4().hex}",
            "VTO_S3_ACCESS_KEY": ACCESS_KEY,
            "VTO_S3_SECRET_KEY": SECRET_KEY,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self) -> None:
        options = [f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", "-master.telemetry=false", "-master.peers=none", "-dir=."]
        options += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-volume.max=16", "-volume.minFreeSpace=0"]
        options += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        options += [f"-{name}={port}" for name, port in self._ports.items()]
        with (self._folder / "log.txt").open("ab") as log:
            command = [SEAWEEDFS.require() / "weed", "server", *options]
            self._server = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        try:
            self._wait_until_writable()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self._server.kill()
        self._server.wait()

    def _wait_until_writable(self) -> None:
        keys = {"aws_access_key_id": ACCESS_KEY, "aws_secret_access_key": SECRET_KEY, "region_name": "us-east-1"}
        client = boto3.client("s3", endpoint_url=self.endpoint, config=Config(retries={"max_attempts": 0}), **keys)
        deadline = time.monotonic() + PATIENCE_S
        while self._server.poll() is None and time.monotonic() < deadline:
            try:
                if not client.list_buckets()["Buckets"]:
                    client.create_bucket(Bucket=BUCKET)
                client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready" * 1000)
                return
            except (BotoCoreError, ClientError):
                time.sleep(0.1)
        raise RuntimeError(f"SeaweedFS did not start. It said:\n{(self._folder / 'log.txt').read_text()[-3000:]}")
