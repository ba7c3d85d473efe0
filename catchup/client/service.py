"""Keeps the collector, or a whole hub, running under systemd or launchd, as the user's own service."""

import os
import plistlib
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

import platformdirs

from catchup.client import files
from catchup.client.errors import Failure
from catchup.server.paths import write_private

ROLES = ("collector", "hub")
# A service starts with almost no environment. These say where the hub, the agents and their folders are.
KEPT_VARIABLES = {
    *("PATH", "DATABASE_URL", "REDIS_URL", "SSL_CERT_FILE"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "OPENCODE_DB"),
    *("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"),
}
RESTART_SECONDS = 10


class Service(ABC):
    def __init__(self, role: str) -> None:
        self.role = role

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @property
    @abstractmethod
    def log(self) -> str:
        """Where to read its output."""

    @abstractmethod
    def definition(self, command: list[str], environment: dict[str, str]) -> bytes: ...

    @abstractmethod
    def start(self) -> str:
        """Returns anything that is left for the user to do."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def is_running(self) -> bool: ...

    def install(self, arguments: list[str]) -> str:
        verb = ["serve", "--no-browser"] if self.role == "hub" else ["push", "--watch"]
        environment = {
            name: value
            for name, value in sorted(os.environ.items())
            if name in KEPT_VARIABLES or name.startswith("CATCHUP_")
        }
        write_private(
            self.path, self.definition(files.python_command("catchup", *verb, *arguments), environment)
        )
        try:
            return self.start()
        except Failure:
            self.path.unlink()
            raise

    def uninstall(self) -> None:
        self.stop()
        self.path.unlink()

    def state(self) -> str:
        if not self.path.exists():
            return "not installed"
        return "running" if self.is_running() else "stopped"


class Systemd(Service):
    @property
    def path(self) -> Path:
        return platformdirs.user_config_path() / "systemd" / "user" / f"catchup-{self.role}.service"

    @property
    def log(self) -> str:
        return f"journalctl --user -u {self.path.name}"

    def definition(self, command: list[str], environment: dict[str, str]) -> bytes:
        lines = [
            "[Unit]",
            f"Description=Catchup {self.role}",
            "[Service]",
            "ExecStart=" + " ".join(self._quoted(word).replace("$", "$$") for word in command),
            "WorkingDirectory=-" + str(Path.cwd()).replace("%", "%%").replace("\n", ""),
            *("Environment=" + self._quoted(f"{name}={value}") for name, value in environment.items()),
            "Restart=always",
            f"RestartSec={RESTART_SECONDS}",
            # The hub stops its own children, in order.
            "KillMode=mixed",
            "[Install]",
            "WantedBy=default.target",
        ]
        return os.fsencode("".join(f"{line}\n" for line in lines))

    def start(self) -> str:
        for words in (["daemon-reload"], ["enable", self.path.name], ["restart", self.path.name]):
            _require("systemctl", "--user", *words)
        if _run("loginctl", "--no-ask-password", "enable-linger").returncode:
            return "It stops when you log out. To prevent that: sudo loginctl enable-linger $USER"
        return ""

    def stop(self) -> None:
        _require("systemctl", "--user", "disable", "--now", self.path.name)

    def is_running(self) -> bool:
        return _run("systemctl", "--user", "is-active", self.path.name).returncode == 0

    @staticmethod
    def _quoted(word: str) -> str:
        escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%"}
        return f'"{word.translate(str.maketrans(escapes))}"'


class Launchd(Service):
    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"catchup.{self.role}.plist"

    @property
    def log(self) -> str:
        return str(Path.home() / "Library" / "Logs" / f"catchup-{self.role}.log")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def definition(self, command: list[str], environment: dict[str, str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.path.stem,
                "ProgramArguments": command,
                "WorkingDirectory": str(Path.cwd()),
                "EnvironmentVariables": environment,
                "KeepAlive": True,
                "ThrottleInterval": RESTART_SECONDS,
                "StandardOutPath": self.log,
                "StandardErrorPath": self.log,
            }
        )

    def start(self) -> str:
        self.stop()
        _require("launchctl", "bootstrap", self._domain, str(self.path))
        return ""

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self.path.stem}")

    def is_running(self) -> bool:
        return "state = running" in _run("launchctl", "print", f"{self._domain}/{self.path.stem}").stdout


def for_this_machine(role: str) -> Service:
    if sys.platform == "win32":
        raise Failure("Windows has no systemd or launchd. Have Task Scheduler run `catchup push --watch`.")
    return Launchd(role) if sys.platform == "darwin" else Systemd(role)


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, 127, "", f"this machine has no {command[0]}")


def _require(*command: str) -> None:
    result = _run(*command)
    if result.returncode:
        raise Failure(f"`{' '.join(command)}` failed: {result.stderr.strip()}")
