"""Installs PostgreSQL and Redis from conda-forge, once per machine."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from catchup.server.errors import HubError
from catchup.server.paths import cache_dir

POSTGRES_MAJOR = "18"
REDIS_MAJOR = "8"


def program(name: str) -> str:
    prefix = cache_dir() / f"postgresql-{POSTGRES_MAJOR}-redis-{REDIS_MAJOR}"
    complete = prefix / "complete"
    if not complete.exists():
        # Under root, another user runs these programs.
        umask = os.umask(0o022)
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(prefix.parent / "install.lock"):
                if not complete.exists():
                    _install(prefix)
                    complete.touch()
        finally:
            os.umask(umask)
    return str(prefix / "bin" / name)


def _install(prefix: Path) -> None:
    import rattler

    async def fetch(downloads: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {POSTGRES_MAJOR}.*", f"redis-server {REDIS_MAJOR}.*"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    print("Installing PostgreSQL and Redis from conda-forge. This happens once.", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        try:
            asyncio.run(fetch(Path(downloads)))
        except Exception as error:  # rattler's errors share no base class
            raise HubError(
                f"PostgreSQL and Redis could not be installed from conda-forge: {error}\n"
                "Check the network, or set DATABASE_URL and REDIS_URL to use your own servers."
            ) from error
