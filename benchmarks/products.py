"""Catchup and agentsview behind one interface, each with a scratch home and its default settings."""

import subprocess
from pathlib import Path

import httpx2

from benchmarks.measuring import size_of, until
from tests.hub import Hub, clean_environment, free_port

PAGE = 50


class Catchup:
    def __init__(self, scratch: Path, transcripts: Path) -> None:
        self.transcripts = transcripts
        scratch.mkdir()
        self.hub = Hub(scratch, CATCHUP_MODEL_BACKEND="none", CLAUDE_CONFIG_DIR=str(transcripts.parent))
        self.hub.start()
        self.api = self.hub.owner.api
        self.empty = self._database_size()

    def import_all(self) -> None:
        self.hub.run("push")

    def disk_added(self) -> int:
        return self._database_size() - self.empty

    def start(self) -> None:
        """Until it answers, and watches the folder."""
        self.hub.arguments = [each for each in self.hub.arguments if each != "--no-watch"]
        self.hub.start()

    def stop(self) -> None:
        self.hub.stop()

    @property
    def pid(self) -> int:
        return self.hub.process.pid

    def sessions(self) -> list[dict]:
        return self._get("/api/sessions", limit=PAGE)["sessions"]

    def id_of(self, agents_id: str) -> str | None:
        return next((each["id"] for each in self._get("/api/sessions", sourceId=agents_id)["sessions"]), None)

    def messages(self, session_id: str, limit: int = PAGE) -> list[dict]:
        return self._get(f"/api/sessions/{session_id}/messages", limit=limit)["messages"]

    def search(self, word: str) -> list[dict]:
        return self._get("/api/search", q=word, limit=20)["hits"]

    def _get(self, path: str, **query: str | int) -> dict:
        return self.api.get(path, params=query).raise_for_status().json()

    def _database_size(self) -> int:
        return self.hub.sql("SELECT pg_database_size(current_database())")[0][0]


class Agentsview:
    def __init__(self, scratch: Path, transcripts: Path, program: str) -> None:
        self.program, self.data, self.port = program, scratch / "data", free_port()
        self.environment = clean_environment(
            scratch,
            AGENTSVIEW_DATA_DIR=str(self.data),
            CLAUDE_PROJECTS_DIR=str(transcripts),
            AGENTSVIEW_NO_DAEMON="1",
            AGENTSVIEW_TELEMETRY_ENABLED="0",
            AGENTSVIEW_DISABLE_UPDATE_CHECK="1",
        )
        self.api = httpx2.Client(
            base_url=f"http://127.0.0.1:{self.port}/api/v1", timeout=120, trust_env=False
        )
        self.process: subprocess.Popen | None = None

    def import_all(self) -> None:
        subprocess.run([self.program, "sync"], env=self.environment, capture_output=True, check=True)

    def disk_added(self) -> int:
        return size_of(self.data, skip=lambda path: path.name.endswith(("-wal", "-shm", ".log")))

    def start(self) -> None:
        command = [self.program, "serve", "--port", str(self.port), "--no-browser", "--no-update-check"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=self.environment, **quiet)
        until(self._answers, every=0.05, patience=600)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()

    @property
    def pid(self) -> int:
        return self.process.pid

    def sessions(self) -> list[dict]:
        return self._get("/sessions", limit=PAGE)["sessions"]

    def id_of(self, agents_id: str) -> str | None:
        return agents_id if self.api.get(f"/sessions/{agents_id}").is_success else None

    def messages(self, session_id: str, limit: int = PAGE) -> list[dict]:
        return self._get(f"/sessions/{session_id}/messages", limit=limit, direction="desc")["messages"]

    def search(self, word: str) -> list[dict]:
        return self._get("/search", q=word, limit=20)["results"]

    def _get(self, path: str, **query: str | int) -> dict:
        return self.api.get(path, params=query).raise_for_status().json()

    def _answers(self) -> bool:
        try:
            return self.api.get("/sessions", params={"limit": 1}).is_success
        except httpx2.TransportError:
            return False
