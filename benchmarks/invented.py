"""Seeded, invented transcripts with the mix of real ones: a little prose and much tool output."""

import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path

from tests.transcripts.base import Transcript
from tests.transcripts.claude import Claude

SYLLABLES = [first + second for first, second in product("bdfgklmnprstvz", "aeiou")]
WORDS = ["".join(parts) for parts in product(SYLLABLES, SYLLABLES, ["", "n", "ter", "ling"])]
random.Random(0).shuffle(WORDS)
# Words fall off by Zipf's law, as they do in prose.
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
MESSAGES_PER_TURN = 5


class Author:
    def __init__(self, seed: int = 0) -> None:
        self.chance = random.Random(seed)

    def text(self, words: int, lines: int = 1) -> str:
        chosen = self.chance.choices(WORDS, cum_weights=WEIGHTS, k=words * lines)
        return "\n".join(" ".join(chosen[at : at + words]) for at in range(0, len(chosen), words))

    def work(self, transcript: Transcript, turns: int, output_lines: int = 60) -> Transcript:
        for _ in range(turns):
            transcript.prompt(self.text(20))
            transcript.shell(f"cat src/{self.text(1)}.py", self.text(10, output_lines))
            transcript.edit(f"{transcript.cwd}/src/{self.text(1)}.py", self.text(8, 4), self.text(8, 6))
            transcript.shell("pytest -q", f"{self.text(8, 5)}\n12 passed")
            ending = self.chance.choice(["Done.", "See https://example.com/docs.", "Which should I use?"])
            transcript.reply(f"{self.text(15, 4)}.\n\n{ending}")
        return transcript

    def session(self, turns: int, writer: Callable[..., Transcript] = Claude, **options: int) -> Transcript:
        start = datetime.now(UTC) - timedelta(hours=self.chance.uniform(2, 120))
        return self.work(
            writer(cwd=f"/srv/project{self.chance.randrange(12)}", start=start), turns, **options
        )

    def fill(self, folder: Path, size: int, turns: int = 25) -> None:
        """Claude Code sessions of uneven length, laid out as that agent does."""
        while size > 0:
            transcript = self.session(self.chance.randint(1, 2 * turns))
            size -= transcript.save(folder / transcript.cwd.replace("/", "-")).stat().st_size

    def long_file(self, path: Path, size: int) -> None:
        transcript = Claude(start=datetime.now(UTC) - timedelta(days=2))
        with path.open("wb") as file:
            while file.tell() < size:
                file.write(bytes(self.work(transcript, 50)))
                transcript.records.clear()
