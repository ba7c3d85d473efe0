"""The embedded PostgreSQL: one cluster in the data folder, reached over a private socket."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catchup.server.binaries import POSTGRES_MAJOR, program
from catchup.server.children import Child
from catchup.server.errors import HubError
from catchup.server.paths import is_root

TUNING = {
    "listen_addresses": "",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    "default_toast_compression": "lz4",
    "wal_compression": "lz4",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "wal_buffers": "16MB",
    "max_wal_size": "2GB",
    "checkpoint_timeout": "15min",
    "random_page_cost": "1.1",
    "io_method": "sync",
    "jit": "off",
    "timezone": "UTC",
    "log_checkpoints": "off",
    # A failed statement and its details can quote a transcript.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


def url(sockets: Path) -> str:
    return f"postgresql://catchup@/catchup?host={sockets / 'postgres'}"


def server(folder: Path, sockets: Path, tuning: Mapping[str, str]) -> Child:
    cluster = folder / "postgres"
    socket_folder = sockets / "postgres"
    if not cluster.exists():
        _create(cluster)
    _check_version(cluster)
    _hand_over(cluster)
    socket_folder.mkdir(mode=0o700)
    _hand_over(socket_folder)
    settings = {**TUNING, **tuning, "unix_socket_directories": socket_folder}

    def forget_last_server() -> None:
        # After kill -9 these may name a zombie or a reused pid, which PostgreSQL takes for a live server.
        (cluster / "postmaster.pid").unlink(missing_ok=True)
        (socket_folder / ".s.PGSQL.5432.lock").unlink(missing_ok=True)

    return Child(
        "postgres",
        [program("postgres"), "-D", _address(cluster), *(f"--{k}={v}" for k, v in settings.items())],
        folder,
        _options(cluster),
        stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave
        grace_seconds=60,
        prepare=forget_last_server,
    )


def is_ready(folder: Path) -> bool:
    try:
        return (folder / "postgres" / "postmaster.pid").read_text().split()[-1:] == ["ready"]
    except FileNotFoundError:
        return False


def _create(cluster: Path) -> None:
    """Built beside its place and then moved there, so that an interrupted first run leaves nothing."""
    draft = cluster.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    _hand_over(draft)
    locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    _run(draft, "initdb", "--username=catchup", "--auth=trust", "--no-sync", *locale)
    _run(
        draft, "postgres", "--single", "-F", "-D", _address(draft), "postgres", sql="CREATE DATABASE catchup"
    )
    _run(draft, "initdb", "--sync-only")
    draft.rename(cluster)


def _run(cluster: Path, name: str, *arguments: str, sql: str = "") -> None:
    command = [program(name), *arguments]
    try:
        done = subprocess.run(command, input=sql, capture_output=True, text=True, **_options(cluster))
    except PermissionError as error:
        raise HubError(
            f"PostgreSQL's user cannot run {command[0]}. Set CATCHUP_CACHE_DIR to a folder that all can read."
        ) from error
    if done.returncode:
        raise HubError(f"PostgreSQL could not create its database in {cluster.parent}:\n{done.stderr}")


def _check_version(cluster: Path) -> None:
    found = (cluster / "PG_VERSION").read_text().strip()
    if found != POSTGRES_MAJOR:
        raise HubError(
            f"{cluster} was written by PostgreSQL {found}, and this Catchup runs {POSTGRES_MAJOR}. "
            "Run `catchup backup` with the Catchup that wrote it, then `catchup restore` into a new folder."
        )


def _options(cluster: Path) -> dict[str, Any]:
    options = {"cwd": cluster, "env": {"PGDATA": _address(cluster), "LC_ALL": "C", "PATH": os.defpath}}
    if not is_root():
        return options
    # PostgreSQL refuses to run as root.
    nobody = pwd.getpwnam("nobody")
    return {**options, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _address(cluster: Path) -> str:
    """`nobody` cannot walk down to a folder under root's home, but can use one that it was started in."""
    return "/proc/self/cwd" if is_root() and sys.platform == "linux" else str(cluster)


def _hand_over(folder: Path) -> None:
    nobody = pwd.getpwnam("nobody")
    if is_root() and folder.stat().st_uid != nobody.pw_uid:
        for path in [*folder.rglob("*"), folder]:
            os.lchown(path, nobody.pw_uid, nobody.pw_gid)
    folder.chmod(0o700)
