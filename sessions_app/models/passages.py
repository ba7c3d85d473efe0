from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchQuery, SearchVectorField
from django.db import models

from sessions_app.models.sessions import Session
from sessions_app.transcript.passages import Sort
from sessions_app.transcript.words import Term


class Lexemes(models.Func):
    """The words as they are. PostgreSQL's own parser is slow, keeps paths whole and cannot split CJK text."""

    template = "array_to_tsvector(string_to_array(btrim(%(expressions)s), ' '))"
    output_field = SearchVectorField()


class Lexical(SearchQuery):
    """A query for `Lexemes` that hold every word of these terms, in any order."""

    template = "%(expressions)s::tsquery"

    def __init__(self, terms: list[Term]) -> None:
        # A word holds no punctuation, so quoting it is enough.
        each = (" & ".join(f"'{word}'" for word in term.words) + ":*" * (not term.exact) for term in terms)
        super().__init__(" & ".join(each))


class Passage(models.Model):
    """A projection: one thing that search can find."""

    id = models.UUIDField(primary_key=True)
    session = models.ForeignKey(Session, models.DO_NOTHING, related_name="passages", db_constraint=False)
    message_id = models.UUIDField(null=True)
    at = models.DateTimeField(db_index=True)
    sort = models.TextField(choices=[(sort.value, sort.value) for sort in Sort])
    words = models.TextField()
    # Empty where the message has it.
    text = models.TextField(blank=True)

    class Meta:
        indexes = [
            # Every search reads the whole pending list, so it stays short.
            GinIndex(Lexemes("words"), gin_pending_list_limit=1024, name="passage_words"),
            models.Index(fields=["session"], condition=models.Q(sort="ledger"), name="passage_ledgers"),
        ]

    def __str__(self) -> str:
        return self.sort
