"""What can be done to a running hub. Each fault returns whether it struck."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import redis

from tests import standin

DISK = "1500m"


@contextmanager
def small_disk(folder):
    """A file system of the hub's own, which can be filled. Only root can make one."""
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={DISK},mode=700", "tmpfs", folder]
    mounted = shutil.which("mount") and not subprocess.run(command, capture_output=True).returncode
    try:
        yield bool(mounted)
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def kill(child, hub, model):
    with suppress(FileNotFoundError, IndexError, psutil.NoSuchProcess):
        process = psutil.Process(hub.pid(child))
        if process.ppid() == hub.process.pid and process.status() != psutil.STATUS_ZOMBIE:
            process.send_signal(signal.SIGKILL)
            return True
    return False


def flush_redis(hub, model):
    with suppress(redis.RedisError), redis.Redis.from_url(hub.servers["REDIS_URL"]) as client:
        return client.flushall()
    return False


def fill_disk(hub, model):
    assert hub.data.is_mount()
    filler = hub.data / "filler"
    with filler.open("wb", buffering=0) as file:
        os.posix_fallocate(file.fileno(), 0, max(shutil.disk_usage(hub.data).free - 10_000_000, 1))
        file.seek(0, os.SEEK_END)
        for _ in range(30):
            with suppress(OSError):
                while file.write(bytes(4096)):
                    pass
            time.sleep(0.1)
    filler.unlink()
    return True


def misbehave(answer, hub, model):
    if model.scripted:
        return False
    model.script(answer)
    return True


FAULTS = {
    **{
        f"kill {child}": partial(kill, child)
        for child in ("web-1", "web-2", "worker", "collector", "postgres", "redis")
    },
    "flush Redis": flush_redis,
    "fill the disk": fill_disk,
    "model hangs": partial(misbehave, standin.HANG),
    "model returns 429": partial(misbehave, standin.RATE_LIMITED),
    "model returns 500": partial(misbehave, standin.SERVER_ERROR),
    "model talks nonsense": partial(misbehave, standin.NONSENSE),
}
