from datetime import datetime
from zoneinfo import ZoneInfo

from tests.compose.stack import OWNER, WORKERS
from tests.support.hearth import wait_for

SERVICES = {"gateway", "agent", "memory", "kb", "voice", "modelmgr", "worker", "relay", "redis"}


def test_every_service_passes_its_health_check(stack):
    services = stack.containers()
    (prepare,) = services.pop("prepare")
    assert prepare["State"]["ExitCode"] == 0
    assert services.keys() == SERVICES | (set() if stack.podman else {"qdrant"})
    assert len(services["worker"]) == WORKERS
    for containers in services.values():
        for container in containers:
            wait_for(lambda container=container: stack.is_healthy(container), 90, 1)
            assert container["RestartCount"] == 0


def test_only_the_first_step_runs_as_root(stack):
    for service in stack.containers().keys() - {"prepare"}:
        lines = stack.inside(service, "cat", "/proc/1/status").splitlines()
        status = {name: values for name, *values in map(str.split, lines)}
        assert set(status["Uid:"]) == {str(OWNER[0])}, service
        assert int(status["CapEff:"][0], 16) == 0, service


def test_only_the_gateway_is_published_and_only_on_loopback(stack):
    published = [
        (service, binding["HostIp"], int(binding["HostPort"]))
        for service, (container, *_) in stack.containers().items()
        for bindings in (container["NetworkSettings"]["Ports"] or {}).values()
        for binding in bindings or []
    ]
    assert published == [("gateway", "127.0.0.1", stack.client.settings["port"])]


def test_redis_refuses_a_client_without_its_password(stack):
    password = stack.inside("worker", "cat", "/secrets/hearth_redis_password")
    assert "NOAUTH" in stack.inside("redis", "redis-cli", "ping")
    assert stack.inside("redis", "redis-cli", "--no-auth-warning", "-a", password, "ping") == "PONG"


def test_times_are_in_the_hosts_zone(stack):
    with stack.zone_file.open("rb") as file:
        zone = ZoneInfo.from_file(file)
    (stack.home / "Clock.md").write_text("The hall clock is wound on Sundays.\n")
    assert stack.hearth("kb", "add", "Clock.md").returncode == 0
    change = stack.client.get("/v1/kb/history")["items"][0]
    expected = f"{datetime.fromisoformat(change['at']).astimezone(zone):%Y-%m-%d %H:%M}"
    wait_for(lambda: any(expected in note.read_text() for note in stack.vault.glob("_Hearth/*.md")))
