"""A real S3 server."""

import json
import secrets
import socket
import urllib.request
from contextlib import suppress

from slo_operator.demo.sandbox import free_port
from slo_operator.demo.sandbox.programs import find_program
from slo_operator.demo.sandbox.server import HOST, Server


class Seaweed(Server):
    """`environment` has its address and keys. With keys given, no client looks for a metadata service."""

    def _prepare(self):
        key, secret = "archive", secrets.token_hex(16)
        identity = {
            "name": key,
            "credentials": [{"accessKey": key, "secretKey": secret}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self._ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        }
        self.environment = {
            "AWS_ENDPOINT": self.url,
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        flags = {"dir": self.folder, "ip": HOST, "ip.bind": HOST, "s3": "true", "s3.config": self.folder / "s3.json"}
        flags |= {"s3.port": self.address.partition(":")[2], "s3.port.grpc": free_port(), "s3.port.iceberg": 0}
        flags |= {
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 16,
            "volume.max": 32,
            "volume.preStopSeconds": 0,
        }
        flags |= {"master.raftHashicorp": "true", "master.electionTimeout": "1s"}
        command = [
            find_program("weed"),
            "server",
            *(f"-{name}={value}" for name, value in (flags | self._ports).items()),
        ]
        self._spawn("weed", command).wait_until(self._takes_objects, timeout=90)

    def _takes_objects(self):
        """Writing through the filer makes the bucket."""
        url = f"http://{HOST}:{self._ports['filer.port']}/buckets/records/ready"
        with suppress(OSError):
            urllib.request.urlopen(urllib.request.Request(url, b"ready", method="PUT"), timeout=10).close()
            socket.create_connection((HOST, int(self.address.partition(":")[2])), timeout=1).close()
            return True
        return False
