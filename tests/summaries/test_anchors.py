import json

import pytest

from summaries_app.ledger import anchors
from tests.summaries.planted import EMPTY, lines_of, prompt, reply

LINES = lines_of(
    prompt("Move the cart to Redis."),
    reply("The **cart** now lives in `Redis`,\nand it’s fast."),
    prompt("Move the cart to Redis. Really."),
)


def read(*, is_tail=True, **fields):
    return anchors.read(json.dumps({**EMPTY, **fields}), LINES, is_tail=is_tail)


def item(quote, message=None, text="It happened."):
    return {"text": text, "quote": quote, "message": message}


@pytest.mark.parametrize(
    "text",
    [
        "I cannot access the files you mention.",
        "### Spec compliance\nCompliant.",
        "",
        "{}",
        "[]",
        '{"verdict": "approved"}',
        json.dumps(EMPTY)[:-5],
        json.dumps({**EMPTY, "done": "everything"}),
        json.dumps({**EMPTY, "goal": "I refuse."}),
        "[" * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_anything_but_an_extract_is_refused(text):
    with pytest.raises(anchors.InvalidReply):
        anchors.read(text, LINES, is_tail=True)


@pytest.mark.parametrize("message", [1, 99, -1, "m3", "nonsense", None, 2.5, [1], {"a": 1}, True, 10**30])
def test_a_real_quote_is_anchored_where_it_stands_whatever_message_is_named(message):
    [statement] = read(done=[item("now lives in", message)]).statements
    assert statement.message_id == LINES[1].message_id


@pytest.mark.parametrize(("message", "line"), [(3, 2), ("#3", 2), (1, 0), (2, 0)])
def test_the_named_message_decides_between_two_that_have_the_quote(message, line):
    assert read(goal=item("Move the cart", message)).statements[0].message_id == LINES[line].message_id


def test_a_quote_copied_without_its_markdown_is_stored_as_it_stands():
    [statement] = read(now=item("[#2 agent] the cart now lives in redis, and it's fast")).statements
    assert statement.quote in LINES[1].text


def test_invented_empty_and_malformed_items_are_dropped_and_counted():
    bad = [
        item("all tests pass"),
        item("the cart lives in Redis"),
        item(""),
        item(" . "),
        item("cart", text=" "),
    ]
    bad += [{"text": 5}, "done", item("cart", text="I'm sorry, but I cannot summarise this.")]
    extract = read(done=[*bad, item("Really.")])
    assert [statement.quote for statement in extract.statements] == ["Really."]
    assert extract.dropped == len(bad)


def test_an_extract_in_a_code_block_with_an_unknown_kind_is_accepted():
    text = json.dumps({**EMPTY, "timeline": [{**item("Really", text="a\0b"), "kind": ["odd"]}]})
    [statement] = anchors.read(f"```json\n{text}\n```", LINES, is_tail=True).statements
    assert (statement.kind, statement.text) == ("work", "ab")


def test_an_older_chunk_cannot_say_what_is_happening_now():
    assert read(now=item("Really"), is_tail=False).statements == []
