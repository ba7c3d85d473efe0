import re

import pytest

from summaries_app.configuration import resolver
from summaries_app.models import BackendSettings, Spend, SummarySettings
from tests.standin import NONSENSE, Answer, error

PAGE = "/settings/summaries"


@pytest.fixture
def form(model):
    connection = {"backend": "openai", "url": model.url, "key": "key-123", "model": "stand-in"}
    return {**connection, "chunk_chars": 9000, "concurrency": 2, "timeout": 45, "hub_usd": 3}


def resolved(member):
    return resolver.resolve(owner=member.person, agent="claude")


def test_what_an_admin_saves_is_what_runs_and_the_key_is_never_shown(owner, form):
    page = owner.browser.post(PAGE, form, follow=True).text
    choice = resolved(owner)
    assert (choice.model, choice.key, choice.chunk_chars, choice.timeout) == ("stand-in", "key-123", 9000, 45)
    assert resolver.budgets() == resolver.Budgets(3, None, None, None)
    assert choice.destination in page
    assert "key-123" not in page + str(BackendSettings.objects.values()[0])


def test_a_teammate_sees_the_destination_and_changes_nothing(owner, teammate, form, model):
    owner.browser.post(PAGE, form)
    page = teammate.browser.get(PAGE).text
    assert f"127.0.0.1:{model.server_port}" in page
    assert 'name="backend"' not in page
    for path in ("", "/models", "/test"):
        assert teammate.browser.post(PAGE + path, {**form, "model": "other"}).status_code == 403
    assert resolved(owner).model == "stand-in"


def test_the_key_is_kept_until_it_is_forgotten_or_the_url_changes(owner, form):
    for change, key in (({}, "key-123"), ({"forget_key": "on"}, ""), ({"url": "http://127.0.0.1:9"}, "")):
        owner.browser.post(PAGE, form)
        owner.browser.post(PAGE, {**form, "key": "", **change})
        assert resolved(owner).key == key


def test_one_back_ends_key_does_not_reach_another(owner, form):
    owner.browser.post(PAGE, form)
    owner.browser.post(PAGE, {**form, "backend": "anthropic", "key": ""})
    assert resolved(owner).key == ""


@pytest.mark.parametrize(
    "bad",
    [
        {"timeout": 0},
        {"url": "http://me:pw@host"},
        {"url": "http://127.0.0.1:99999"},
        {"model": "a\0"},
        {"backend": "x"},
        {"hub_tokens": 10**30},
    ],
)
def test_a_bad_value_saves_nothing(owner, form, bad):
    page = owner.browser.post(PAGE, {**form, **bad}).text
    assert "Nothing was saved" in page
    assert "key-123" not in page
    assert not SummarySettings.objects.exists()


def test_a_variable_locks_its_field_and_is_not_stored(owner, form, monkeypatch):
    monkeypatch.setenv("CATCHUP_MODEL", "fixed")
    monkeypatch.setenv("CATCHUP_MODEL_KEY", "from-outside")
    page = owner.browser.post(PAGE, form, follow=True).text
    assert "Set by CATCHUP_MODEL." in page
    assert "from-outside" not in page
    assert BackendSettings.objects.values_list("model", "sealed_key").get() == ("", "")


def test_a_variable_that_cannot_be_read_is_named(owner, monkeypatch):
    monkeypatch.setenv("CATCHUP_MODEL_TIMEOUT", "soon")
    assert "CATCHUP_MODEL_TIMEOUT" in owner.browser.get(PAGE).text


def test_discovered_models_are_cached_until_refreshed(owner, form, model):
    owner.browser.post(PAGE, form)
    assert ", load" in owner.browser.get(PAGE).text
    owner.browser.post(f"{PAGE}/models", {**form, "discover": "true"})
    model.models = [{"id": "newer"}]
    page = owner.browser.get(PAGE).text
    assert "stand-in-large" in page
    assert ", load" not in page
    assert "stand-in (not listed)" in owner.browser.post(f"{PAGE}/models", {**form, "discover": "true"}).text


def test_failed_discovery_offers_the_built_in_list_and_caches_nothing(owner, form, model):
    model.models = []
    page = owner.browser.post(f"{PAGE}/models", {**form, "discover": "true"}).text
    assert "so the built-in list is offered" in page
    assert "gpt-5-mini" in page
    assert not BackendSettings.objects.exists()


def test_effort_is_remembered_for_each_model_and_disabled_with_a_reason(owner, form):
    def effort_control(model):
        page = owner.browser.post(f"{PAGE}/models", {**form, "model": model, "new_model": "true"}).text
        return re.search(r'id="effort-field".*?</div>', page, re.DOTALL)[0]

    owner.browser.post(PAGE, {**form, "effort": "high"})
    owner.browser.post(PAGE, {**form, "model": "other", "effort": "low"})
    assert '"high" selected' in effort_control("stand-in")
    assert "disabled" in effort_control("gpt-4.1-mini")
    assert "takes no effort" in effort_control("gpt-4.1-mini")


def test_the_test_button_tries_unsaved_settings_and_says_what_went_wrong(owner, form, model):
    model.script(Answer({"ok": True}), error(401, "Wrong key key-123."), NONSENSE)
    works, refused, prose = (owner.browser.post(f"{PAGE}/test", form).text for _ in range(3))
    assert "It works" in works
    assert "Wrong key" in refused
    assert "key-123" not in refused
    assert "not with the JSON" in prose
    assert not SummarySettings.objects.exists()
    assert Spend.objects.filter(purpose="test").count() == 2


def test_an_admin_sees_everyones_spend_and_a_teammate_only_their_own(owner, teammate):
    for member, cost in ((owner, 1.25), (teammate, 0.5), (teammate, None)):
        tokens = {"input_tokens": 7000, "output_tokens": 0}
        Spend.objects.create(person=member.person, model="m", cost_usd=cost, **tokens)
    everyones, own = owner.browser.get("/settings/spend").text, teammate.browser.get("/settings/spend").text
    assert "$1.75" in everyones
    assert "$0.50" in own
    assert "tokens at an unknown price" in own
    assert not re.search(r"owner|\$1\.", own)
