from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.transcript import tools
from sessions_app.transcript.facts import MAX_FILES, Facts, advance
from tests.events.steps import finished, numbered, prompt, reply, shell


def edit(path, exit_code=0):
    return finished(tools.edit("", "Edit", path, [("a", "b")]), exit_code=exit_code)


def plan(text):
    return finished(tools.plan("", "TodoWrite", [tools.plan_step(text, "pending")]))


def work():
    return numbered(
        prompt("Fix https://example.org/bug"),
        plan("Fix the cart"),
        edit("cart.py"),
        edit("missing.py", exit_code=1),
        shell("pytest | tail", "1 failed"),
        edit("cart.py"),
        shell("make && pytest", "3 passed"),
        shell("git commit -am Fix", "[main 1a2b3c4] Fix"),
        shell("gh pr create", "https://github.com/acme/shop/pull/3"),
        reply('Fixed.\nAGENT_NOTIFY_SUMMARY {"status":"done"}'),
    )


def test_facts_come_from_tool_calls():
    facts = advance(Facts(), work())
    assert [(each.text, each.index) for each in facts.files_changed] == [("cart.py", 6)]
    assert [run.text for run in facts.failed_commands] == ["pytest | tail"]
    assert (facts.last_test.index, facts.last_test.failed, facts.last_build.index) == (7, False, 7)
    assert facts.commits[0].text == "1a2b3c4 Fix"
    assert facts.pull_requests[0].text.endswith("/pull/3")
    assert facts.links[0].text == "https://example.org/bug"
    assert (facts.plan.steps[0].text, facts.last_reply.text) == ("Fix the cart", "Fixed.")


def test_replayed_work_and_superseded_plans_are_left_out():
    entries = numbered(plan("Kept"), plan("Rewound"), edit("theirs.py"))
    entries[1].superseded = entries[2].replayed = True
    facts = advance(Facts(), entries)
    assert (facts.plan.steps[0].text, facts.files_changed) == ("Kept", [])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.randoms(use_true_random=True))
def test_any_split_order_or_repeat_gives_the_same_facts(random):
    entries = numbered(*work(), *(edit(f"{number % 230}.py") for number in range(300)), *work())
    shuffled = random.sample(entries, len(entries)) + random.sample(entries, 20)
    facts = Facts()
    while shuffled:
        size = random.randint(1, 60)
        facts, shuffled = advance(facts, shuffled[:size]), shuffled[size:]
    assert facts == advance(Facts(), entries)
    assert len(facts.files_changed) == MAX_FILES
