"""Finds a Gemini session's working folder, which its records give only as a hash."""

import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from sessions_app.readers.fields import Record, joined, object_of, objects_of, parse, text_of

LISTED_FOLDER = re.compile(r"^[ \t]*- ((?:/|[A-Za-z]:\\).*)$", re.MULTILINE)


def find_cwd(path: Path, head: list[Record]) -> str:
    project_hash = text_of(head[0], "projectHash") if head else ""
    project = next((up.parent for up in path.parents if up.name == "chats"), None)
    known: Record = {}
    if project and (marker := project / ".project_root").is_file():
        return marker.read_text("utf-8-sig", errors="replace").strip()
    if project and (registry := project.parent.parent / "projects.json").is_file():
        known = object_of(parse(registry.read_bytes()), "projects")
        if named := [folder for folder, name in known.items() if name == project.name]:
            return named[0]
    candidates = (*known, *_mentioned(head))
    return next(
        (each for each in candidates if sha256(each.encode(errors="replace")).hexdigest() == project_hash), ""
    )


def _mentioned(head: list[Record]) -> Iterator[str]:
    for record in head:
        if isinstance(folders := record.get("directories"), list):
            yield from map(str, folders)
        for message in (record, *objects_of(object_of(record, "$set"), "messages")[:1]):
            if (text := joined(message.get("content"))).startswith("<session_context>"):
                yield from LISTED_FOLDER.findall(text)
