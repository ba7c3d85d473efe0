"""How far a fold has come, and what it has had to leave out."""

from math import ceil
from uuid import UUID

from msgspec import Struct

from summaries_app.ledger import chunks
from summaries_app.models import Chunk, Fold


class Gap(Struct, rename="camel"):
    """Messages that could not be summarised. The next opening tries them again."""

    first: int
    last: int
    first_message_id: UUID
    error: str


class FoldProgress(Struct, rename="camel"):
    completed_chunks: int = 0
    # Chunks are cut as they are needed, so this is an estimate until the oldest has been.
    total_chunks: int = 0
    # False while a viewer only waits for the turn to end.
    active: bool = False
    rewriting: bool = False
    gaps: list[Gap] = []


def measure(fold: Fold, *, end: int, running: bool) -> FoldProgress:
    """`running` says that new calls may start."""
    drafted = list(fold.drafted().defer("extract").order_by("first", "start"))
    cut = [chunk for chunk in drafted if chunk.job == Chunk.Job.EXTRACT]
    spans = [chunk.span for chunk in drafted if chunk.job != Chunk.Job.RECONCILE]
    holes = chunks.holes(spans, fold.target if running else end)
    typical = sum(chunk.last - chunk.first + 1 for chunk in cut) / len(cut) if cut else end
    unfinished = any(chunk.state not in (Chunk.State.DONE, Chunk.State.FAILED) for chunk in drafted)
    return FoldProgress(
        completed_chunks=sum(chunk.state == Chunk.State.DONE for chunk in cut),
        total_chunks=len(cut) + sum(ceil((hole.last - hole.first + 1) / max(typical, 1)) for hole in holes),
        active=running and bool(unfinished or holes),
        rewriting=fold.is_rewriting,
        gaps=[
            Gap(chunk.first, chunk.last, chunk.first_message_id, chunk.error)
            for chunk in cut
            if chunk.state == Chunk.State.FAILED
        ],
    )
