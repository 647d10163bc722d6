"""Redis and Qdrant: from testcontainers where Docker runs, and otherwise from this machine."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import redis
import yaml
from qdrant_client import QdrantClient, models

from tests.support.hearth import CHECKOUT, free_port, wait_for

COMPOSE = yaml.safe_load((CHECKOUT / "deploy/docker-compose.yml").read_text())["services"]


@cache
def docker_runs():
    with suppress(OSError):
        return subprocess.run(["docker", "info"], capture_output=True).returncode == 0
    return False


@contextmanager
def _container(service, port, host_port, command=None, **environment):
    from testcontainers.core.container import DockerContainer

    container = DockerContainer(COMPOSE[service]["image"]).with_bind_ports(port, host_port)
    with container.with_command(command).with_envs(**environment):
        yield


@contextmanager
def _process(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@contextmanager
def redis_server(port, password):
    """Yields a client."""
    command = ["redis-server", "--requirepass", password, "--save", ""]
    server = (
        _container("redis", 6379, port, command)
        if docker_runs()
        else _process(*command, "--bind", "127.0.0.1", "--port", str(port))
    )

    def answers():
        with suppress(redis.ConnectionError):
            return client.ping()

    with server, redis.Redis("127.0.0.1", port, password=password) as client:
        wait_for(answers)
        yield client


@contextmanager
def qdrant_server(key, port=None):
    """Yields its address. It starts empty."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/collections", headers={"api-key": key}, trust_env=False).is_success

    settings = {"QDRANT__SERVICE__API_KEY": key, "QDRANT__TELEMETRY_DISABLED": "true"}
    with _container("qdrant", 6333, port, **settings) if docker_runs() else _local_mode(key, port):
        wait_for(answers, 60)
        yield url


@contextmanager
def _local_mode(key, port):
    with HTTPServer(("127.0.0.1", port), _LocalMode) as server:
        server.key, server.store = key, QdrantClient(":memory:")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _LocalMode(BaseHTTPRequestHandler):
    """qdrant-client's local mode behind Qdrant's routes. Bodies must fit the API's own models."""

    def log_message(self, *_):
        pass

    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        name, action = re.match(r"/collections/?([^/?]*)([^?]*)", self.path).groups()
        store = self.server.store
        if self.headers.get("api-key") != self.server.key:
            status, result = 401, None
        elif action and not store.collection_exists(name):
            status, result = 404, None
        else:
            status, result = 200, self._result(store, name, action, body)
        reply = json.dumps({"result": result}, default=lambda model: model.model_dump(mode="json")).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        with suppress(ConnectionError):  # its caller was killed
            self.wfile.write(reply)

    do_GET = do_PUT = do_POST = do_DELETE = answer  # noqa: N815

    def _result(self, store, name, action, body):
        match self.command, action:
            case "GET", "":
                return store.get_collections()
            case "DELETE", "":
                return store.delete_collection(name)
            case "PUT", "":
                return store.create_collection(name, models.CreateCollection(**body).vectors)
            case "PUT", "/index":
                return models.CreateFieldIndex(**body) and models.UpdateResult(status="completed")
            case "PUT", "/points":
                return store.upsert(name, models.PointsList(**body).points)
            case "POST", "/points":
                request = models.PointRequest(**body)
                return store.retrieve(name, request.ids, request.with_payload, request.with_vector)
            case "POST", "/points/count":
                return store.count(name, models.CountRequest(**body).filter)
            case "POST", "/points/delete":
                return store.delete(
                    name, (models.PointIdsList if "points" in body else models.FilterSelector)(**body)
                )
            case "POST", "/points/query":
                request = models.QueryRequest(**body)
                return store.query_points(
                    name, request.query, query_filter=request.filter, limit=request.limit
                )
        raise AssertionError(f"Qdrant has no {self.command} {self.path}")
