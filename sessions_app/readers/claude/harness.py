"""Tells what a person typed from what Claude Code wrote under their role."""

from sessions_app.transcript.values import Kind

# Context that the harness puts before or after typed text, in the same record.
WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat")
OUTPUTS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
NOTICES = ("task-notification", "teammate-message", "user-prompt-submit-hook")
CONTINUATION = "This session is being continued from a previous conversation"


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def classify(text: str) -> tuple[Kind, str]:
    """What a user record's text is, and the part of it to show, which may be nothing."""
    text = _unwrap(text)
    if text.startswith(("<command-name>", "<command-message>", "<command-args>")):
        if name := tagged(text, "command-name"):
            return Kind.COMMAND, f"/{name.removeprefix('/')} {tagged(text, 'command-args')}".strip()
        return Kind.NOTICE, tagged(text, "command-message")
    if text.startswith("<bash-input>"):
        return Kind.COMMAND, f"!{tagged(text, 'bash-input')}"
    if text.startswith(tuple(f"<{tag}>" for tag in OUTPUTS)):
        output = "\n".join(filter(None, (tagged(text, tag) for tag in OUTPUTS)))
        return Kind.NOTICE, "" if output == "(no content)" else output
    if text.startswith(tuple(f"<{tag}" for tag in NOTICES)):
        return Kind.NOTICE, tagged(text, "summary") or text
    if text.startswith("[Request interrupted by user"):
        return Kind.INTERRUPT, text.strip("[]")
    if text.startswith(CONTINUATION):
        return Kind.CONTINUATION, text
    return Kind.PROMPT, text


def _unwrap(text: str) -> str:
    for tag in WRAPPERS:
        if f"<{tag}>" in text:
            kept, *pieces = text.split(f"<{tag}>")
            parts = (piece.partition(f"</{tag}>") for piece in pieces)
            # A tag that never closes is something the person wrote about.
            text = kept + "".join(after if end else f"<{tag}>{inner}" for inner, end, after in parts)
    return text.strip()
