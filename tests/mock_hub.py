"""A Hugging Face Hub on loopback, and a process whose client has only its default settings.

Weights are served as the Hub serves them, through its Xet storage, so that the real client lays
out its cache as it does for a user.
"""

import hashlib
import json
import multiprocessing
import os
import re
import struct
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import unquote, urlsplit

import hf_xet

COMMIT = "c0" * 20
LARGE = (".safetensors", ".bin", ".parquet")
CHUNK = 1 << 16


class Hub(ThreadingHTTPServer):
    """Add repositories with `publish`. A path that matches a key of `faults` gets its reply.

    `outage` is the number, in `asked`, of one request that is answered with 503.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.stored, self.faults, self.asked = {}, {}, {}, []
        self.outage, self._counting = None, threading.Lock()

    def publish(self, name, folder, xet=True):
        """With xet=False, large files come over plain HTTP, as they do from a mirror."""
        self.repositories[name] = files = {}
        for path in filter(lambda path: path.is_file(), folder.rglob("*")):
            data = path.read_bytes()
            entry = {"type": "file", "path": str(path.relative_to(folder)), "size": len(data)}
            entry["oid"] = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
            if path.suffix in LARGE:
                checksum = hashlib.sha256(data).hexdigest()
                entry["lfs"] = {"oid": checksum, "size": len(data), "pointerSize": 130}
                if xet:
                    entry["xetHash"] = hf_xet.hash_files([str(path)])[0].hash
                    self.stored[entry["xetHash"]] = data
            files[entry["path"]] = entry, data

    def reply(self, method, path):
        """A status, a body and headers, or None to hang up."""
        with self._counting:
            self.asked.append(request := f"{method} {path}")
            if len(self.asked) - 1 == self.outage:
                return refusal(503)
        for pattern, fault in self.faults.items():
            if re.search(pattern, request):
                return fault
        if found := re.fullmatch(r"/(v1/reconstructions|xorbs)/(\w+)", path):
            return self._storage(*found.groups())
        asked = r"(?:/api)?(?:/models|/datasets)?/([^/]+/[^/]+)/([\w-]+)/([^/]+)/?(.*)"
        if not (found := re.fullmatch(asked, path)):
            return refusal(404)
        name, action, revision, file = found.groups()
        if name not in self.repositories:
            return refusal(401)  # the Hub does not tell a stranger what is private or missing
        if revision not in ("main", COMMIT):
            return refusal(404, "RevisionNotFound")
        return self._repository(name, action, file)

    def _repository(self, name, action, file):
        files = self.repositories[name]
        if action == "revision":
            siblings = [{"rfilename": path} for path in files]
            return as_json({"id": name, "sha": COMMIT, "siblings": siblings})
        if action == "tree":
            return as_json([entry for entry, _ in files.values()])
        if action == "xet-read-token":
            access = {"Cas-Url": self.url, "Access-Token": "mock", "Token-Expiration": 1 << 32}
            return 200, b"{}", {f"X-Xet-{key}": value for key, value in access.items()}
        if file not in files:
            return refusal(404, "EntryNotFound")
        entry, data = files[file]
        headers = {"X-Repo-Commit": COMMIT, "ETag": entry.get("lfs", entry)["oid"]}
        if "xetHash" in entry:
            route = f"{self.url}/api/models/{name}/xet-read-token/{COMMIT}"
            headers |= {"X-Xet-Hash": entry["xetHash"], "X-Xet-Refresh-Route": route}
        return 200, data, headers

    def _storage(self, action, key):
        """Each file is one run of uncompressed chunks (huggingface.co/docs/xet)."""
        data = self.stored[key]
        chunks = [data[start : start + CHUNK] for start in range(0, len(data), CHUNK)]
        packed = b"".join(struct.pack("<II", len(c) << 8, len(c) << 8) + c for c in chunks)
        if action == "xorbs":
            return 206, packed, {}
        run = {"hash": key, "range": {"start": 0, "end": len(chunks)}}
        place = {
            "url": f"{self.url}/xorbs/{key}",
            "url_range": {"start": 0, "end": len(packed) - 1},
        }
        terms = [run | {"unpacked_length": len(data)}]
        return as_json(
            {"offset_into_first_range": 0, "terms": terms, "fetch_info": {key: [run | place]}}
        )


def as_json(value):
    return 200, json.dumps(value).encode(), {"Content-Type": "application/json"}


def refusal(status, code=None, message=None):
    headers = {"X-Error-Code": code, "X-Error-Message": message}
    return status, b"{}", {name: value for name, value in headers.items() if value}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if reply := self.server.reply(self.command, unquote(urlsplit(self.path).path)):
            status, body, headers = reply
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


@contextmanager
def client(hub, home, **variables):
    """Yield `call(function, ...)`, which runs in a new process: the client reads its settings once.

    That process knows no other Hub, no login and no cache but `home`, and reports to nobody.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(home), "HF_HUB_DISABLE_TELEMETRY": "1"}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        with mock.patch.dict(os.environ, environment | variables, clear=True):
            process.submit(_retry_at_once).result()
        yield lambda function, *args, **kwargs: process.submit(function, *args, **kwargs).result()


def _retry_at_once():
    time.sleep = lambda seconds: None
