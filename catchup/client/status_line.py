from sessions_app.transcript.status_line import MARKER

INSTRUCTION = f"""\
## Status line

When you stop and hand control back, make this the last line of your reply, outside any code block:

{MARKER} {{"version":1,"agent":"...","project":"...","status":"...","action":"...","summary":"..."}}

- `status` is one of `done`, `needs_review`, `needs_decision`, `blocked`, `stalled` or `failed`.
- `summary` is one sentence on where the work stands. Say `done` only if it is finished and checked.
- `action` is what you need the person to do next. Leave it out if there is nothing.
- `agent` is your own name, and `project` that of the repository.

Keep it to one line of valid JSON, and write nothing after it."""
