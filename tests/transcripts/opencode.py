"""Writes OpenCode sessions: as an export, or into a database of either version."""

import json
import sqlite3
from contextlib import closing
from copy import deepcopy

from sessions_app.readers.opencode.records import session_records
from tests.transcripts.base import Transcript, steps

SESSION_COLUMNS = "(id PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated)"
SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS account (access_token);
    CREATE TABLE IF NOT EXISTS session {SESSION_COLUMNS};
    CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_updated, data);
"""


class OpenCode(Transcript):
    """Its records are the messages of an export. Its bytes are what the collector makes of them."""

    format = "opencode"
    model = "claude-sonnet-4-5"

    def __init__(self, session_id=None, *, parent=None, title="Tidy the shop", **options):
        super().__init__(session_id, **options)
        self.info = {"id": self.session_id, "parentID": parent, "directory": self.cwd, "title": title}
        self.info["time"] = {"created": self.tick_milliseconds()}

    def new_id(self):
        return f"ses_{super().new_id()}"

    @property
    def name(self):
        return f"{self.session_id}.json"

    @property
    def tail(self):
        return len(self.records)

    def __bytes__(self):
        return b"".join(line + b"\n" for line in session_records(self.info, deepcopy(self.records)).values())

    def save(self, folder):
        return super().save(
            folder, json.dumps({"info": self.info, "messages": self.records}, indent=2).encode()
        )

    def add(self, role, parts, **info):
        now = self.tick_milliseconds()
        info = {"id": f"msg_{now}{self.session_id[-6:]}", "role": role, "time": {"created": now}, **info}
        return self.write({"info": info, "parts": parts})

    def unknown(self):
        return self.add("hologram", [])

    def prompt(self, text, *parts):
        injected = {"type": "text", "text": "Called the Read tool", "synthetic": True}
        return self.add("user", [{"type": "text", "text": text}, injected, *parts], summary={"diffs": []})

    def assistant(self, parts, finish, **info):
        tokens = {"input": 5, "output": 6, "reasoning": 4, "cache": {"read": 95, "write": 0}}
        parts = [{"type": "step-start"}, *parts, {"type": "step-finish", "tokens": tokens}]
        return self.add(
            "assistant", parts, **{"modelID": self.model, "tokens": tokens, "finish": finish, **info}
        )

    def reply(self, text, **info):
        return self.assistant([{"type": "text", "text": text}], "stop", **info)

    def call(self, name, input, output="", **metadata):
        state = {"status": "completed", "input": input, "output": output, "metadata": metadata}
        return self.assistant(
            [{"type": "tool", "tool": name, "callID": "call", "state": state}], "tool-calls"
        )

    def shell(self, command, output="", *, exit_code=0):
        return self.call("bash", {"command": command}, output, exit=exit_code, output_so_far=output)

    def edit(self, path, old="before", new="after"):
        return self.call("edit", {"filePath": path, "oldString": old, "newString": new})

    def plan(self, **statuses):
        return self.call("todowrite", {"todos": steps(statuses, "content")})

    def api_error(self, text="API Error: 529 Overloaded"):
        return self.assistant([], None, error={"name": "APIError", "data": {"message": text}}, tokens=None)

    def compact(self, summary="The story so far."):
        return self.add("user", [{"type": "compaction", "auto": True}]).reply(summary, summary=True)

    def undo(self, tail):
        self.info["revert"] = None if tail is None else {"messageID": self.records[tail]["info"]["id"]}
        return self

    def store(self, path, version=1):
        with closing(sqlite3.connect(path)) as db:
            self.store_in(db, version)
        return path

    def store_in(self, db, version=1):
        db.executescript(
            SCHEMA + f"CREATE TABLE IF NOT EXISTS session_v2 {SESSION_COLUMNS};" * (version == 2)
        )

        def put(table, *values):
            db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values)

        info, created = self.info, self.info["time"]["created"]
        details = (
            info["parentID"],
            self.cwd,
            info["title"],
            json.dumps(info.get("revert")),
            created,
            created,
        )
        put("session_v2" if version == 2 else "session", self.session_id, *details)
        for seq, message in enumerate(self.records):
            data = dict(message["info"])
            key, time = data.pop("id"), data["time"]["created"]
            if version == 2:
                put(
                    "session_message",
                    key,
                    self.session_id,
                    data["role"],
                    seq,
                    time,
                    json.dumps(_as_v2(message)),
                )
                continue
            put("message", key, self.session_id, time, time, json.dumps(data))
            for number, part in enumerate(message["parts"]):
                put("part", f"{key}_{number}", key, self.session_id, time, json.dumps(part))
        db.commit()


def _as_v2(message):
    info, parts = message["info"], message["parts"]
    if info["role"] == "user":
        return {"time": info["time"], "text": parts[0]["text"]}
    content = [part for part in parts if part["type"] == "text"]
    for part in (part for part in parts if part["type"] == "tool"):
        state = {**part["state"], "content": [{"type": "text", "text": part["state"]["output"]}]}
        del state["output"]
        content.append({"type": "tool", "id": part["callID"], "name": part["tool"], "state": state})
    kept = {name: info[name] for name in ("time", "tokens", "finish")}
    return {**kept, "model": {"id": info["modelID"]}, "content": content}
