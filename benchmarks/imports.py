"""How import time grows with a file's length in each format, and how memory grows with a huge file.

python -m benchmarks.imports [--megabytes 60]
"""

import subprocess
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks import measuring
from benchmarks.invented import Author
from benchmarks.measuring import MB, row, seconds
from tests.hub import CATCHUP, Hub
from tests.readers.samples import WRITERS

FILES = 3
# Each request in a wire trace repeats the conversation, so a third of the turns make a tenth of the bytes.
TURNS = {"cctrace": (13, 42)}
USUAL_TURNS = (600, 6000)


def speeds(scratch: Path) -> None:
    measuring.heading("Format", "Small", "Large", "Time per byte, large to small")
    with Hub(scratch) as hub:
        for name, writer in WRITERS.items():
            author, taken = Author(), []
            for number, turns in enumerate((1, 1, *TURNS.get(name, USUAL_TURNS))):
                folder = scratch / f"{name}-{number}"
                for _ in range(FILES):
                    author.session(turns, writer).save(folder)
                taken.append((measuring.size_of(folder), seconds(partial(hub.owner.run, "push", folder))))
            # The first push warms the hub up. The second takes what any push takes to start.
            _, (_, start), *measured = taken
            cells = [f"{size / MB:.0f} MB in {time:.1f} s" for size, time in measured]
            small, large = ((time - start) / size for size, time in measured)
            row(name, *cells, f"{large / small:.2f}")


def peak_memory(scratch: Path, size: int) -> tuple[int, int]:
    """Of the collector, and of the largest web process."""
    with Hub(scratch) as hub:
        Author().long_file(path := scratch / "long.jsonl", size)
        push = subprocess.Popen(
            [*CATCHUP, "push", path],
            env=hub.owner.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        web = [int(each.read_text().split()[0]) for each in hub.data.glob("run/web-*.pid")]
        peaks = dict.fromkeys([push.pid, *web], 0)
        while push.poll() is None:
            for pid in peaks:
                with suppress(psutil.NoSuchProcess):
                    peaks[pid] = max(peaks[pid], psutil.Process(pid).memory_info().rss)
            time.sleep(0.01)
        assert push.returncode == 0
        return peaks.pop(push.pid), max(peaks.values())


def main() -> None:
    parser = measuring.arguments(__doc__)
    parser.add_argument("--megabytes", type=int, default=60, help="the smaller of the two huge files")
    sizes = [parser.parse_args().megabytes * scale for scale in (1, 10)]
    with tempfile.TemporaryDirectory() as scratch:
        speeds(Path(scratch))
    peaks = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            peaks.append(peak_memory(Path(scratch), size * MB))
    measuring.heading("Peak memory", *(f"{size} MB file" for size in sizes), "Ratio")
    for name, small, large in zip(("Collector", "Web process"), *peaks, strict=True):
        row(name, f"{small / MB:.0f} MB", f"{large / MB:.0f} MB", f"{large / small:.2f}")


if __name__ == "__main__":
    main()
