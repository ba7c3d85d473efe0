"""One Codex thread. Most things are written twice: prompts are taken from events, the rest from items."""

from msgspec import Struct, field

from sessions_app.readers.base import NeedsHistory
from sessions_app.readers.codex import prompts
from sessions_app.readers.codex.meter import Meter
from sessions_app.readers.codex.tools import CALLS, OUTPUTS, Toolbox, count_images
from sessions_app.readers.fields import Record, count_of, digest, joined, object_of, text_of
from sessions_app.transcript import tools
from sessions_app.transcript.values import (
    Action,
    Compaction,
    Detail,
    Entry,
    Kind,
    Request,
    Result,
    Status,
    Step,
    Supersede,
)

SILENT_ITEMS = {"ghost_snapshot", "compaction", "compaction_summary", "image_generation_call"}
# Early turn ids were small numbers that started again on resuming.
MIN_TURN_ID_LENGTH = 8
MAX_HELD_THINKING = 20_000


class Conversation(Struct, omit_defaults=True):
    """A fork restamps its copy of the history, so keys come from turn ids and counting, never from times."""

    origin: str = ""  # the thread that this history began in
    inherits: bool = False
    turn: str = ""
    count: int = 0  # keys made in this turn
    model: str = ""
    thinking: str = ""
    last_key: str = ""
    prompts: list[str] = []
    has_prompt_events: bool = False
    unconfirmed: str = ""  # the prompt just taken from an item, which its event will replace
    images: list[tuple[str, int]] = []
    proposal: str = ""
    failed: bool = False
    meter: Meter = field(default_factory=Meter)
    toolbox: Toolbox = field(default_factory=Toolbox)

    def context(self, payload: Record) -> list[Step]:
        turn = text_of(payload, "turn_id")
        if len(turn) >= MIN_TURN_ID_LENGTH and turn != self.turn:
            self.turn, self.count, self.meter.count, self.unconfirmed = turn, 0, 0, ""
        self.model = text_of(payload, "model") or self.model
        self.meter.reported_early = False
        return []

    def item(self, item: Record, location: str) -> list[Step] | None:
        """None for a type never seen before."""
        kind, role = text_of(item, "type"), item.get("role")
        if kind == "message" and role == "user":
            return self._user_item(item, location)
        if kind == "message":
            text = joined(item.get("content")) if role == "assistant" else ""
            ends_turn = {"final_answer": True, "commentary": False}.get(text_of(item, "phase"))
            if not text.strip():
                return []
            key = text_of(item, "id") or self._key()
            return [self._written(Entry(key, Kind.REPLY, text, detail=Detail(ends_turn=ends_turn)))]
        if kind in CALLS:
            return [self._written(self.toolbox.start(text_of(item, "call_id", "id") or self._key(), item))]
        if kind in OUTPUTS:
            return [*self.toolbox.finish(item, location)]
        if kind == "reasoning":
            thinking = joined(item.get("summary")) or joined(item.get("content"))
            self.thinking = f"{self.thinking}\n\n{thinking}".strip()[-MAX_HELD_THINKING:]
            return []
        if kind == "agent_message":
            text = joined(item.get("content"))
            return [self._entry(Kind.NOTICE, f"{text_of(item, 'author')}: {text}")] if text else []
        return [] if kind in SILENT_ITEMS else None

    def event(self, event: Record, *, forgot: bool) -> list[Step]:
        kind = text_of(event, "type")
        if kind == "item_completed":
            event = object_of(event, "item")
            kind = text_of(event, "type")
        match kind:
            case "token_count":
                return self._tokens(object_of(event, "info"))
            case "task_started":
                return self.context(event)
            case "user_message" | "UserMessage":
                return self._user_event(event)
            case "exec_command_end" | "CommandExecution":
                return [*self.toolbox.settle(event)]
            case "patch_apply_end" if event.get("success") is False:
                return [*self.toolbox.settle({"status": "failed"} | event)]
            case "Plan":
                plan = text_of(event, "text")
                self.proposal = self._key()
                return [self._written(tools.step(self.proposal, "plan", Action.PROPOSE, plan, plan))]
            case "error":
                return self._fail(event)
            case "task_complete":
                return [*self.toolbox.end_turn(aborted=False), *self._fail(object_of(event, "error"))]
            case "turn_aborted":
                return [*self.toolbox.end_turn(aborted=True), self._entry(Kind.INTERRUPT, "Interrupted")]
            case "thread_rolled_back":
                return self._roll_back(count_of(event, "num_turns"), forgot)
        return []

    def compacted(self, payload: Record) -> list[Step]:
        self.meter.reported_early = False
        boundary = self._entry(Kind.COMPACTION)
        boundary.mark, boundary.detail.compaction = self._mark(boundary), Compaction()
        summary = text_of(payload, "message")
        return [boundary, self._entry(Kind.CONTINUATION, summary)] if summary.strip() else [boundary]

    def _user_item(self, item: Record, location: str) -> list[Step]:
        content = item.get("content")
        if escape := prompts.shell_escape(joined(content)):
            command = self._entry(Kind.COMMAND, f"!{escape[0]}")
            return [command, self._entry(Kind.NOTICE, escape[1])] if escape[1] else [command]
        text, images = prompts.typed(content), count_images(content)
        if not text and not images:
            return []
        self.images = [(location, images)] if images else []
        if self.has_prompt_events:
            return []
        # Within one turn, only the last item before any work can be the prompt.
        steps = self._prompt(text, self.unconfirmed if self.turn else "")
        self.unconfirmed = self.last_key
        return steps

    def _user_event(self, event: Record) -> list[Step]:
        self.has_prompt_events = True
        text = prompts.typed(event.get("message") or event.get("content"))
        steps = self._prompt(text, self.unconfirmed) if text or self.images else []
        self.images, self.unconfirmed = [], ""
        return steps

    def _prompt(self, text: str, key: str) -> list[Step]:
        if not key:
            self.prompts.append(key := self._key())
        prompt = Entry(key, Kind.PROMPT, text, detail=Detail(images=self.images))
        prompt.mark = self._mark(prompt)
        answered = [Result(self.proposal, Status.OK)] if self.proposal else []
        self.last_key, self.thinking, self.proposal = key, "", ""
        self.failed = self.meter.reported_early = False
        return [*answered, prompt]

    def _tokens(self, info: Record) -> list[Step]:
        request = self.meter.read(info, self.turn, inherits=self.inherits, may_be_early=not self.turn)
        if not request:
            return []
        request.model = self.model
        return [request]

    def _fail(self, error: Record) -> list[Step]:
        if self.failed or not (message := text_of(error, "message")):
            return []
        self.failed = True
        entry = self._entry(Kind.ERROR, message)
        entry.request = entry.key
        return [Request(entry.key, self.model, failed=True), entry]

    def _roll_back(self, turns: int, forgot: bool) -> list[Step]:
        if turns > len(self.prompts) and forgot:
            raise NeedsHistory
        if not turns or not self.prompts:
            return []
        first = self.prompts[-turns:][0]
        del self.prompts[-turns:]
        self.unconfirmed = ""
        return [Supersede(first, self.last_key)]

    def _key(self) -> str:
        self.count += 1
        return f"{self.turn}/{self.count}"

    def _mark(self, entry: Entry) -> str:
        has_unique_turn = len(self.turn) >= 32
        return entry.key if has_unique_turn else digest(self.origin, entry.key, entry.text)

    def _entry(self, kind: Kind, text: str = "") -> Entry:
        self.last_key, self.unconfirmed = self._key(), ""
        return Entry(self.last_key, kind, text)

    def _written(self, entry: Entry) -> Entry:
        entry.request, entry.model, entry.thinking = self.meter.current(self.turn), self.model, self.thinking
        self.last_key, self.thinking, self.unconfirmed, self.failed = entry.key, "", "", False
        return entry
