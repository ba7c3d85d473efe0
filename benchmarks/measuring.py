"""Clocks, process meters and tables."""

import argparse
import os
import platform
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

MB = 1_000_000


def arguments(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*works: Callable[[], object], times: int = 31) -> list[float]:
    """Each is warmed up, then they take turns, so that a slow moment of the machine falls on all."""
    rounds = [[seconds(work) for work in works] for _ in range(times + 2)]
    return [statistics.median(column) for column in zip(*rounds[2:], strict=True)]


def until(condition: Callable[[], object], every: float = 0.005, patience: float = 120) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came in {patience} s.")
        time.sleep(every)


def family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it started, ended or not."""
    total = 0.0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def size_of(folder: Path, skip: Callable[[Path], bool] = lambda path: False) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file() and not skip(path))


def duration(value: float) -> str:
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"


def heading(*names: str) -> None:
    memory = psutil.virtual_memory().total / 2**30
    print(f"\n{os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}\n")
    row(*names)
    print("|---|" + "--:|" * (len(names) - 1))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
