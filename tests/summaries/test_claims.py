import pytest

from summaries_app.ledger import claims
from tests.transcripts.claude import Claude


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("All tests pass.", {"tests"}),
        ("Done! **All 42 tests are now passing** ✅", {"tests"}),
        ("The test suite is green.", {"tests"}),
        ("- Tests: passing\n- Build: passing", {"tests", "build"}),
        ("No changes were needed, and the tests pass.", {"tests"}),
        ("Tests and build pass.", {"tests", "build"}),
        ("The build and tests pass.", {"tests", "build"}),
        ("I verified that the tests pass.", {"tests"}),
        ("I confirmed the build succeeds.", {"build"}),
        ("It compiles cleanly.", {"build"}),
        ("12 passed, 0 failed.", {"tests"}),
        ("Let me check that the tests pass.", set()),
        ("I'll merge once the tests pass.", set()),
        ("The tests should pass now.", set()),
        ("The tests do not pass.", set()),
        ("Not all tests pass.", set()),
        ("I couldn't get the tests passing.", set()),
        ("10 tests pass and 2 fail.", set()),
        ("The test passes a fake clock to the cart.", set()),
        ("Do the tests pass?", set()),
    ],
)
def test_only_a_plain_statement_of_success_is_a_claim(text, checks):
    assert set(dict(claims.made_in(text))) == checks


def summary(member, transcript):
    return member.api.get(f"/api/sessions/{member.push(transcript).id}/summary").json()


@pytest.mark.parametrize(
    ("work", "reason", "evidence"),
    [
        (lambda agent: agent.edit("cart.py"), "never_ran", None),
        (
            lambda agent: agent.shell("pytest", "3 passed").shell("pytest", "1 failed", exit_code=1),
            "failed",
            3,
        ),
        (lambda agent: agent.shell("pytest", "3 passed").edit("cart.py"), "edited_after", 3),
    ],
)
def test_a_claim_that_the_tool_calls_do_not_bear_out_is_doubted_with_no_model(owner, work, reason, evidence):
    [claim] = summary(owner, work(Claude().prompt("Fix it")).reply("Fixed. All tests pass."))["claims"]
    assert (claim["text"], claim["doubt"]["reason"]) == ("All tests pass.", reason)
    assert claim["doubt"]["index"] == evidence


def test_a_claim_that_follows_a_passing_run_stands(owner):
    transcript = Claude().prompt("Fix it").shell("pytest", "1 failed", exit_code=1).edit("cart.py")
    assert summary(owner, transcript.shell("pytest", "3 passed").reply("All tests pass."))["claims"] == []


def test_a_subagents_run_counts_as_evidence(owner):
    main = Claude().prompt("Fix it").edit("cart.py")
    helper = Claude(main.session_id, agent_id="a1", start=main.now).prompt("Test").shell("pytest", "3 passed")
    owner.push(helper)
    assert summary(owner, main.reply("All tests pass."))["claims"] == []
