"""The service managers are scripts that record their calls: a test must not install a real service."""

import os
import plistlib

import pytest

from catchup.client.errors import Failure
from catchup.client.service import Launchd, Systemd


@pytest.fixture
def calls(tmp_path, monkeypatch):
    for program in ("systemctl", "loginctl", "launchctl"):
        script = tmp_path / program
        script.write_text(
            f'#!/bin/sh\necho "{program} $*" >> "$HOME/calls"\necho "state = running"\nexit $STATUS\n'
        )
        script.chmod(0o755)
    for name, value in {"HOME": tmp_path, "PATH": tmp_path, "STATUS": 0, "CODEX_HOME": '/50% "a"'}.items():
        monkeypatch.setenv(name, str(value))
    return lambda: (tmp_path / "calls").read_text().splitlines()


def test_a_systemd_unit_is_private_quoted_started_and_removed(calls):
    service = Systemd("collector")
    service.install(["/srv/my $HOME\nUser=root"])
    unit = service.path.read_text()
    assert '"push" "--watch" "/srv/my $$HOME\\nUser=root"\n' in unit
    assert 'Environment="CODEX_HOME=/50%% \\"a\\""\n' in unit and "STATUS" not in unit
    assert service.path.stat().st_mode & 0o077 == 0
    assert "systemctl --user restart catchup-collector.service" in calls()
    assert service.state() == "running"
    service.uninstall()
    assert calls()[-1] == "systemctl --user disable --now catchup-collector.service"
    assert service.state() == "not installed"


def test_launchd_runs_the_hub_with_the_given_arguments(calls):
    service = Launchd("hub")
    service.install(["--port", "9000"])
    job = plistlib.loads(service.path.read_bytes())
    assert job["ProgramArguments"][-4:] == ["serve", "--no-browser", "--port", "9000"]
    assert calls()[-1] == f"launchctl bootstrap gui/{os.getuid()} {service.path}"


def test_a_manager_that_refuses_is_reported_and_nothing_is_left(calls, monkeypatch):
    monkeypatch.setenv("STATUS", "1")
    with pytest.raises(Failure, match="daemon-reload"):
        Systemd("hub").install([])
    assert not Systemd("hub").path.exists()
