"""One eventful session in each format."""

from functools import partial

from tests.transcripts.cctrace import Trace
from tests.transcripts.claude import Claude
from tests.transcripts.codex import Codex
from tests.transcripts.copilot import Copilot
from tests.transcripts.gemini import Gemini
from tests.transcripts.opencode import OpenCode
from tests.transcripts.pi import Pi

WRITERS = {
    "claude": Claude,
    "codex": Codex,
    "codex-paginated": partial(Codex, generation="paginated"),
    "pi": Pi,
    "gemini": Gemini,
    "copilot": Copilot,
    "opencode": OpenCode,
    "cctrace": Trace,
}


def able_to(step):
    return [name for name, writer in WRITERS.items() if hasattr(writer(), step)]


def chat(transcript, turns, topic="question"):
    for number in range(turns):
        transcript.prompt(f"{topic} {number}").reply(f"answer to {topic} {number}")
    return transcript


def eventful(name, turns=3):
    """`turns` is the length of the branch that is rewound, which can outrun a reader's memory."""
    transcript = WRITERS[name]().prompt("Fix the checkout").shell("pytest", "1 failed", exit_code=1)
    if hasattr(transcript, "plan"):
        transcript.plan(find_the_bug="completed", fix_it="pending")
    transcript.edit("/srv/shop/cart.py").reply("Fixed.")
    tail = getattr(transcript, "tail", None)
    chat(transcript, turns)
    if hasattr(transcript, "rewind_to"):
        transcript.rewind_to(tail)
    transcript.model = "another-model"
    transcript.prompt("Ship it").reply("Shipped.").compact()
    return transcript.prompt("And the docs").reply("Written.").prompt("Thanks").api_error()
