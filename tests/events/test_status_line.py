import pytest

from sessions_app.transcript.status_line import MARKER, Parsed, StatusLine, parse

LINE = MARKER + ' {"version":1,"status":"done","summary":"Shipped"}'


@pytest.mark.parametrize("reply", [f"Done.\n{LINE}", f"Done.\r\n\r\n  \t{LINE} \r\n\n", f"Done.{LINE}"])
def test_the_last_line_counts_indented_or_glued(reply):
    assert parse(reply) == Parsed("Done.", StatusLine(1, status="done", summary="Shipped"))


@pytest.mark.parametrize(
    "reply",
    [f"{LINE}\nMore.", f"```\n{LINE}\n```", f"For example: {LINE}", f"`{LINE}`", f"{MARKER} is the marker."],
)
def test_a_quoted_line_is_prose(reply):
    assert parse(reply) == Parsed(reply)


def test_a_field_of_the_wrong_type_is_dropped_alone():
    reply = MARKER + ' {"version":true,"status":7,"action":null,"summary":"Kept\\u0000"}'
    assert parse(reply).line == StatusLine(summary="Kept")


@pytest.mark.parametrize("rest", [' {"status":', " [1]", " {} and more", " not json", "", " " + "[" * 20])
def test_bad_json_is_an_error_and_stays_visible(rest):
    prose, line, error = parse(MARKER + rest)
    assert (prose, line) == (MARKER + rest, None)
    assert error
