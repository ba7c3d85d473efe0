import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import zstandard

from tests.client.helpers import Proxy, running, session_of, texts
from tests.hub import wait_for
from tests.transcripts.claude import Claude
from tests.transcripts.opencode import OpenCode

# Shorter than the minute after which a scan would find a change anyway.
SECONDS = 40


def test_a_folder_that_appears_later_is_followed_in_silence(member):
    def report():
        return str(member.hub.sql("select report from sessions_app_device"))

    transcript, folder = Claude().prompt("One"), member.home / ".claude/projects/-srv-shop"
    with running(member.environment, "push", "--watch") as collector:
        wait_for(lambda: str(folder.parent) in report())
        path = transcript.save(folder)
        wait_for(lambda: texts(member, transcript) == ["One"], SECONDS)
        transcript.reply("Two").save(folder)
        wait_for(lambda: texts(member, transcript) == ["One", "Two"], SECONDS)
        path.write_bytes(bytes(Claude(transcript.session_id).prompt("Another")))
        wait_for(lambda: "Another" in texts(member, transcript), SECONDS)
        collector.terminate()
        assert collector.stdout.read() == ""


def test_a_backfill_that_is_stuck_does_not_delay_a_live_session(member, tmp_path):
    live = Claude().prompt("One")
    live.save(tmp_path)
    member.run("push", tmp_path)
    for number in range(4):
        (tmp_path / f"{number}-old.jsonl").write_bytes(bytes(Claude().prompt("Old", padding="x" * 4_500_000)))
    with Proxy(member) as proxy:
        proxy.held = "-old.jsonl"
        with running(proxy.environment, "push", "--watch", tmp_path) as collector:
            wait_for(lambda: len(proxy.pieces) == 3)
            live.reply("Two").save(tmp_path)
            wait_for(lambda: texts(member, live) == ["One", "Two"], SECONDS)
            assert collector.stdout.readline().startswith("Importing: ")


def test_a_hub_that_has_lost_its_data_gets_every_file_again(hub, member, tmp_path):
    idle, live = Claude().prompt("Idle"), Claude().prompt("One")
    idle.save(tmp_path), live.save(tmp_path)
    with Proxy(member) as proxy, running(proxy.environment, "push", "--watch", tmp_path):
        wait_for(lambda: session_of(member, idle) and session_of(member, live))
        proxy.member = restored = hub.person()
        live.reply("Two").save(tmp_path)
        wait_for(lambda: texts(restored, live) == ["One", "Two"] and texts(restored, idle), SECONDS)


def test_a_live_database_is_followed_through_its_log_and_each_change_is_sent_once(member):
    folder, first, second = (
        member.home / ".local/share/opencode",
        OpenCode(start=datetime.now(UTC)).prompt("One"),
        OpenCode().prompt("Idle"),
    )
    folder.mkdir(parents=True)
    (folder / "auth.json").write_text("{")
    with closing(sqlite3.connect(folder / "opencode.db", isolation_level=None)) as db, Proxy(member) as proxy:
        db.execute("pragma journal_mode = wal")
        first.store_in(db), second.store_in(db)
        with running(proxy.environment, "push", "--watch"):
            wait_for(lambda: texts(member, first) and texts(member, second))
            first.reply("Two").store_in(db)
            wait_for(lambda: texts(member, first) == ["One", "Two"], SECONDS)
        sent = b"".join(zstandard.decompress(piece.data) for piece in proxy.pieces)
        assert (sent.count(b'"One"'), sent.count(b'"Idle"')) == (1, 1)
        assert member.run("push").stdout == "Nothing new to upload.\n"
