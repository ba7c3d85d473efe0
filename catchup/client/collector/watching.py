"""Keeps a collector running: file events for speed, and a scan each minute for whatever they miss."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from catchup.client import spool, terminal
from catchup.client.collector.collector import Collector
from catchup.client.collector.discovery import Root
from catchup.client.errors import Refused

# The watcher looks for events this often, and hands them over one step after the first. Waking costs CPU.
STEP_MS = 40
TICK_MS = 500
POLL_MS = 2000
HEARTBEAT_SECONDS = 60
RESYNC_SECONDS = 3600


def watch(collector: Collector) -> None:
    collector.resync()
    threading.Thread(target=_keep_up, args=[collector], daemon=True).start()
    for paths in _changes(collector.roots):
        # Writes to a SQLite database land in its log.
        collector.look_at({path.removesuffix("-wal") for path in paths}, live=True)
        collector.wait(0)


def _keep_up(collector: Collector) -> None:
    """Whatever may be slow runs here, apart from the file events."""
    # The wall clock, unlike the monotonic one, runs on while the machine sleeps.
    scanned = synced = time.time()
    reported = None
    try:
        while True:
            now = time.time()
            if collector.uplink.in_doubt.is_set() or abs(now - synced) > RESYNC_SECONDS:
                collector.resync()
                synced, reported = now, None
            elif abs(now - scanned) > HEARTBEAT_SECONDS:
                collector.scan(live=True)
                scanned, reported = now, None
            news = collector.progress.is_showing, len(collector.tally.problems), spool.waiting()
            if news != reported:
                reported = news
                with suppress(Refused):
                    collector.report()
            time.sleep(1)
    except Exception as error:
        collector.backlog.fail(error)


def _changes(roots: list[Root]) -> Iterator[set[str]]:
    """Changed paths, and an empty set at each quiet tick. A root counts as changed once it is watched."""
    polling = None
    while True:
        targets = _targets(roots)
        unscanned, checked = set(targets), time.monotonic()
        events = watchfiles.watch(
            *targets,
            watch_filter=None,
            debounce=1,
            step=STEP_MS,
            rust_timeout=TICK_MS,
            yield_on_timeout=True,
            force_polling=polling,
            poll_delay_ms=POLL_MS,
            ignore_permission_denied=True,
        )
        try:
            for changes in events:
                # A folder's own modification says nothing that its files' events do not.
                yield unscanned | {
                    path
                    for change, path in changes
                    if change != watchfiles.Change.modified or not Path(path).is_dir()
                }
                unscanned = set()
                if time.monotonic() - checked >= TICK_MS / 1000:
                    checked = time.monotonic()
                    if _targets(roots) != targets:
                        break
        except FileNotFoundError:
            time.sleep(TICK_MS / 1000)
        except (OSError, RuntimeError) as error:
            if polling:
                raise
            terminal.warn(f"File events are not available ({error}). Looking every {POLL_MS // 1000} s.")
            polling = True
        finally:
            events.close()


def _targets(roots: list[Root]) -> dict[str, int]:
    """The roots that exist, with their inodes: a watch does not follow a path that is replaced."""
    found = {}
    for root in roots:
        for path in (root.path, f"{root.path}-wal"):
            with suppress(OSError):
                found[path] = Path(path).stat().st_ino
    return found
