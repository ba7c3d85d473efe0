import json
import os
import signal
import socket
import ssl
from contextlib import suppress

import httpx2
import psutil
import pytest

from catchup.client.connection import fingerprint_of
from tests.hub import Hub, free_port, wait_for
from tests.transcripts.claude import Claude


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    """Its tests leave it running."""
    with Hub(tmp_path_factory.mktemp("laptop"), watch=True) as hub:
        yield hub


def descendants(hub):
    return psutil.Process(hub.process.pid).children(recursive=True)


def living(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return found


def is_healthy(hub):
    with suppress(httpx2.TransportError):
        return hub.client().get("/healthz").status_code == 200


def write_session(hub, title):
    Claude().prompt(title).reply("Done.").save(hub.home / ".claude" / "projects" / "shop")


def titles(hub):
    with suppress(httpx2.TransportError):
        return [each["title"] for each in hub.owner.api.get("/api/sessions").json().get("sessions", [])]
    return []


def test_the_printed_link_signs_in_and_the_machines_sessions_appear(laptop):
    browser = laptop.client()
    assert browser.get(laptop.first_link).status_code == 302
    write_session(laptop, "Add a basket")
    wait_for(lambda: "Add a basket" in browser.get("/api/sessions").text)
    assert "Add a basket" in laptop.run("list").stdout


def test_its_secrets_are_private_to_whoever_runs_it(laptop):
    for name in (".", "local.json", "secret-key", "hub.json", "run/holder.json"):
        assert (laptop.data / name).stat().st_mode & 0o077 == 0, name
    assert laptop.sql("SHOW listen_addresses") == [("",)]
    assert laptop.sql("SHOW fsync") == [("on",)]


def test_a_taken_data_folder_is_named(laptop):
    done = laptop.run("serve", "--port", free_port(), check=False)
    assert done.returncode == 1
    assert f"{laptop.data} is already in use by another hub" in done.stderr
    assert is_healthy(laptop)


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = Hub(tmp_path).run("serve", "--port", port, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Port {port} on 127.0.0.1 is already in use")


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("DATABASE_URL", "postgresql://catchup@/catchup?host={folder}", "PostgreSQL (DATABASE_URL)"),
        ("REDIS_URL", "unix://{folder}/absent", "Redis (REDIS_URL)"),
        ("CATCHUP_PUBLIC_URL", "hub.example.com", "public URL"),
        ("CATCHUP_DATA_DIR", "/dev/null/data", "cannot be used"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, setting, value, cause):
    servers = {name: os.environ[name] for name in ("DATABASE_URL", "REDIS_URL")}
    hub = Hub(tmp_path, **{**servers, setting: value.format(folder=tmp_path)})
    done = hub.run("serve", "--port", 0, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_children_that_die_are_restarted(laptop):
    before = {name: laptop.pid(name) for name in ("postgres", "redis", "web-1", "worker", "collector")}
    for pid in before.values():
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: all(f"{name} stopped" in laptop.output for name in before))
    wait_for(lambda: is_healthy(laptop))
    write_session(laptop, "After the restart")
    wait_for(lambda: "After the restart" in titles(laptop))
    assert all(laptop.pid(name) != pid for name, pid in before.items())


def test_it_starts_again_with_the_same_device_after_everything_is_killed(laptop):
    write_session(laptop, "Before the kill")
    wait_for(lambda: "Before the kill" in titles(laptop))
    login = (laptop.data / "local.json").read_text()
    everything = descendants(laptop)
    for process in everything:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
    laptop.stop(signal.SIGKILL)
    for process in living(everything):
        process.kill()
    laptop.start()
    assert "Before the kill" in titles(laptop)
    assert (laptop.data / "local.json").read_text() == login


def test_it_starts_again_at_once_after_the_supervisor_is_killed_and_nothing_is_left_over(laptop):
    orphans = descendants(laptop)
    # A web process that is slow to stop still holds the port.
    os.kill(laptop.pid("web-1"), signal.SIGSTOP)
    laptop.stop(signal.SIGKILL)
    laptop.start()
    assert is_healthy(laptop)
    wait_for(lambda: not living(orphans))


def test_sigterm_stops_everything_and_commands_then_start_the_servers_themselves(laptop):
    everything = descendants(laptop)
    with laptop.owner.api.stream("GET", "/api/stream") as stream:
        assert stream.status_code == 200
        assert laptop.stop() == 0
    assert not living(everything)
    assert json.loads(laptop.run("user", "list", "--json").stdout)["users"][0]["name"] == "owner"
    assert not (laptop.data / "postgres" / "postmaster.pid").exists()
    laptop.start()


def test_commands_find_a_hub_that_was_given_its_servers(hub, start_hub):
    hub.sql("CREATE DATABASE elsewhere")
    url = hub.servers["DATABASE_URL"].replace("/catchup?", "/elsewhere?")
    other = start_hub("--tls", DATABASE_URL=url, watch=True)
    del other.environment["DATABASE_URL"]
    assert other.run("user", "add", "teammate").stdout.startswith(f"{other.url}/sign-in/")
    assert other.sql("SELECT current_database(), count(*) FROM sessions_app_person") == [("elsewhere", 2)]
    assert not (other.data / "postgres").exists()

    shown = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", other.port)))
    assert f"SHA-256 fingerprint: {fingerprint_of(shown)}" in other.output
    write_session(other, "Over TLS")
    wait_for(lambda: "Over TLS" in other.run("list").stdout)
