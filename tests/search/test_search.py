from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catchup.hub.search import query
from sessions_app.transcript import words
from tests.transcripts.claude import Claude


def find(member, q, **filters):
    response = member.api.get("/api/search", {"q": q, **filters})
    assert response.status_code == 200, response.content
    return response.json()["hits"]


def marked(hit):
    return [hit["snippet"][start:end] for start, end in hit["highlights"]]


@pytest.fixture
def session(owner):
    return owner.push(
        Claude()
        .prompt("The Café's rate limit is wrong in Zürich. 请修复数据库连接 please")
        .edit("/srv/shop/billing/invoice_totals.py")
        .shell(
            "pytest tests/test_rounding.py", "noise\n" * 50 + "KeyError: 'vat'\n" + "dots\n" * 9, exit_code=1
        )
        .shell("cat notes", "unremarkable output")
        .reply("I renamed parseConfigFile, and the limit on the rate is gone. Исправлено.")
    )


@pytest.mark.parametrize(
    ("q", "kind", "marks"),
    [
        ("cafe zurich", "prompt", ["Café", "Zürich"]),
        ("CAFE\u0301", "prompt", ["Café"]),
        ('"rate limit"', "prompt", ["rate limit"]),
        ("数据库", "prompt", ["数据库"]),
        ("billing/invoice", "path", ["billing/invoice"]),
        ("totals.py", "path", ["totals.py"]),
        ("test_round", "command", ["test_round"]),
        ("keyerror", "error", ["KeyError"]),
        ("ConfigFile", "reply", ["ConfigFile"]),
        ("parseconfig", "reply", ["parseConfig"]),
        ("исправлено", "reply", ["Исправлено"]),
    ],
)
def test_a_query_finds_and_marks_its_passage(owner, session, q, kind, marks):
    [hit] = find(owner, q)
    assert (hit["kind"], marked(hit), hit["sessionId"]) == (kind, marks, str(session.id))
    page = owner.api.get(f"/api/sessions/{session.id}/messages", {"around": hit["messageId"], "limit": 1})
    assert page.json()["messages"][0]["id"] == hit["messageId"]


@pytest.mark.parametrize(
    "q", ["unremarkable", "noise", '"limit rate"', '"rate lim"', "库数", "cafe absent", "", "%", "':* & !\\"]
)
def test_a_query_that_fits_nothing_finds_nothing(owner, session, q):
    assert find(owner, q) == []


def test_words_together_rank_above_words_apart(owner, session):
    assert [hit["kind"] for hit in find(owner, "rate limit")] == ["prompt", "reply"]
    assert [hit["kind"] for hit in find(owner, "limit on the rate")] == ["reply"]


def test_filters_narrow_the_hits(owner, session):
    other = owner.push(Claude(cwd="/srv/blog").prompt("What rate?"))
    assert len(find(owner, "rate")) == 3
    assert [hit["sessionId"] for hit in find(owner, "rate", project="blog")] == [str(other.id)]
    assert len(find(owner, "rate", sessionId=session.id, kind="reply")) == 1
    assert find(owner, "rate", agent="codex") == []


def test_a_step_is_indexed_again_when_it_fails_later(owner):
    transcript = Claude().prompt("Go").call("Bash", {"command": "make widgets"})
    owner.push(transcript)
    owner.push(transcript.result("fatal: no sprockets", failed=True))
    assert [len(find(owner, q)) for q in ("widgets", "sprockets")] == [1, 1]


def test_posted_events_and_pins_in_force_are_found(owner, session):
    body = {"eventType": "deploy", "summary": "Canary is green", "idempotencyKey": "1"}
    owner.api.post("/api/system-events", {**body, "relatedSessionId": session.id}, format="json")
    [reply] = find(owner, "renamed")
    pins = f"/api/sessions/{session.id}/pins"
    owner.api.post(pins, {"messageId": reply["messageId"], "summary": "Tell finance"}, format="json")
    assert [hit["kind"] for q in ("canary", "finance") for hit in find(owner, q)] == ["event", "pin"]
    owner.api.delete(f"{pins}/{reply['messageId']}")
    assert find(owner, "finance") == []


@pytest.mark.parametrize("recent", [20, 150, 1000])
def test_paging_gives_every_match_once(owner, monkeypatch, recent):
    monkeypatch.setattr(query, "RECENT", recent)
    transcript = Claude(start=datetime.now(UTC) - timedelta(hours=1))
    for number in range(230):
        transcript.prompt(f"common {number} {'padding ' * (number % 7)}")
    owner.push(transcript)
    found, url = [], "/api/search?q=common&limit=70"
    while url:
        page = owner.api.get(url).json()
        found, url = found + [hit["messageId"] for hit in page["hits"]], page["next"]
    assert len(found) == len(set(found)) == 230


def test_the_last_word_of_a_huge_prompt_is_found(owner):
    owner.push(Claude().prompt("x" * 5000 + " filler words" * 100_000 + " needle"))
    [hit] = find(owner, "needle")
    assert marked(hit) == ["needle"] and len(hit["snippet"]) < 220


def test_the_page_and_the_palette_show_hits_as_text(owner):
    owner.push(Claude().prompt("<img src=x> needle"))
    for path in ("/search?q=needle", "/search/options?q=needle"):
        assert "&lt;img src=x&gt; <mark>needle</mark>" in owner.browser.get(path).text


@given(st.text(st.characters(codec="utf-8"), max_size=40))
def test_any_text_matches_itself_as_a_query(text):
    index = words.indexed(text)
    for term in words.terms(text):
        assert term.needle in index
        assert not set("".join(term.words)) & set("'\\\0 ")
    snippet, marks = words.snippet(text, words.terms(text))
    assert all(0 <= start <= end <= len(snippet) for start, end in marks)


def test_one_session_does_not_crowd_out_another(owner):
    quiet = owner.push(Claude(start=datetime.now(UTC) - timedelta(hours=1)).prompt("Tune the marimba"))
    noisy = Claude()
    for _ in range(30):
        noisy.prompt("Tune the marimba")
    owner.push(noisy)
    assert str(quiet.id) in [hit["sessionId"] for hit in find(owner, "marimba", limit=3)]
