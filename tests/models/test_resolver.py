import pytest
from msgspec.structs import replace

from summaries_app.backends.base import Offer
from summaries_app.configuration import resolver, setup
from summaries_app.configuration.resolver import NoModel, UnusableSetting
from tests.models.installs import CLIS, write

URL = "http://127.0.0.1:9/v1"


def store(backend, **values):
    setup.save(replace(setup.load(backend), **values))


@pytest.fixture
def resolve(owner, machine):
    return lambda agent="claude", **fields: resolver.resolve(
        **{"owner": owner.person, "agent": agent, **fields}
    )


def test_with_nothing_set_and_no_cli_there_is_no_model_whatever_keys_lie_around(resolve, machine):
    machine.setenv("OPENAI_API_KEY", "ambient")
    machine.setenv("ANTHROPIC_API_KEY", "ambient")
    with pytest.raises(NoModel, match="summary settings"):
        resolve()


@pytest.mark.parametrize("agent", CLIS)
def test_the_first_user_gets_the_cli_of_the_sessions_agent_through_its_provider(
    agent, resolve, machine, model
):
    machine.install(agent)
    choice = resolve(agent)
    assert choice.backend == agent
    assert choice.destination.startswith(f"127.0.0.1:{model.server_port}")


def test_the_default_serves_nobody_else_and_no_other_agent(resolve, machine, teammate):
    machine.install("claude")
    assert (resolve().model, resolve().effort) == ("haiku", "low")
    for others in ({"owner": teammate.person}, {"agent": "codex"}, {"agent": "opencode"}):
        with pytest.raises(NoModel):
            resolve(**others)


def test_bedrock_is_named_as_the_destination(resolve, machine):
    machine.fake("claude")
    machine.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    assert resolve().destination == "Amazon Bedrock, through Claude Code"


def test_a_provider_that_only_the_project_sets_is_not_passed_over(resolve, machine):
    machine.install("claude")
    write(machine.home / "client/.claude/settings.local.json", {"env": {"CLAUDE_CODE_USE_VERTEX": "1"}})
    assert resolve(cwd=str(machine.home / "hobby")).backend == "claude"
    with pytest.raises(UnusableSetting, match=r"settings\.local\.json"):
        resolve(cwd=str(machine.home / "client/src"))


@pytest.mark.parametrize(
    ("agent", "name", "content", "cause"),
    [
        ("claude", ".claude/settings.json", '{"env": ', "cannot be read"),
        ("claude", ".claude/settings.json", '{"env": []}', "cannot be read"),
        ("codex", ".codex/config.toml", 'cli_auth_credentials_store = "keyring"', "keyring"),
        ("pi", ".pi/agent/extensions/proxy.ts", 'pi.registerProvider("local", {})', "extension"),
        ("copilot", ".copilot/providers.json", "{}", "providers"),
        ("pi", ".pi/agent/settings.json", "{}", "not set up"),
    ],
)
def test_a_setting_that_isolation_would_lose_is_refused(resolve, machine, agent, name, content, cause):
    machine.install(agent)
    write(machine.home / name, content)
    with pytest.raises(UnusableSetting, match=cause):
        resolve(agent)


def test_a_clis_settings_may_have_a_byte_order_mark_and_comments(resolve, machine):
    machine.fake("gemini")
    settings = '\ufeff// mine\r\n{"security": {"auth": {"selectedType": "vertex-ai"}}, "a": "http://b"}\r\n'
    write(machine.home / ".gemini/settings.json", settings)
    assert resolve("gemini").destination.startswith("Google Vertex AI")


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"_BACKEND": "opnai"}, "CATCHUP_MODEL_BACKEND"),
        ({"_URL": URL}, "CATCHUP_MODEL_BACKEND"),
        ({"_BACKEND": "openai", "_URL": URL}, "CATCHUP_MODEL"),
        ({"_BACKEND": "openai", "": "m"}, "CATCHUP_MODEL_KEY"),
        ({"_BACKEND": "openai", "": "m", "_URL": "localhost:11434"}, "CATCHUP_MODEL_URL"),
        ({"_BACKEND": "openai", "": "m", "_URL": URL, "_EFFORT": "lots"}, "CATCHUP_MODEL_EFFORT"),
        ({"_BACKEND": "openai", "": "m", "_URL": URL, "_TIMEOUT": "nan"}, "CATCHUP_MODEL_TIMEOUT"),
        ({"_BACKEND": "openai", "": "m", "_URL": URL, "_CONCURRENCY": "0"}, "CATCHUP_MODEL_CONCURRENCY"),
        ({"_BACKEND": "claude", "": "--dangerous"}, "CATCHUP_MODEL"),
        ({"_BACKEND": "claude", "": "haiku", "_URL": URL}, "CATCHUP_MODEL_URL"),
        ({"_BACKEND": "codex", "": "m"}, "PATH"),
        ({"_BACKEND": "custom"}, "CATCHUP_MODEL_COMMAND"),
    ],
)
def test_an_unusable_variable_is_named_and_nothing_is_substituted(resolve, machine, variables, named):
    machine.install("claude")
    for suffix, value in variables.items():
        machine.setenv(f"CATCHUP_MODEL{suffix}", value)
    with pytest.raises(UnusableSetting, match=named):
        resolve()


def test_a_cli_chosen_with_no_model_serves_everyone_on_its_cheap_one(resolve, machine, teammate):
    machine.install("claude")
    machine.setenv("CATCHUP_MODEL_BACKEND", "claude")
    assert resolve("codex", owner=teammate.person).model == "haiku"


def test_none_turns_the_default_off(resolve, machine):
    machine.install("claude")
    machine.setenv("CATCHUP_MODEL_BACKEND", "none")
    with pytest.raises(NoModel):
        resolve()


def test_variables_override_the_page_but_never_redirect_its_key(resolve, machine, django_assert_num_queries):
    store("openai", model="stored", key="k-1", timeout=30)
    machine.setenv("CATCHUP_MODEL", "fixed")
    machine.setenv("CATCHUP_MODEL_TIMEOUT", "")
    with django_assert_num_queries(2):
        choice = resolve()
    assert (choice.model, choice.key, choice.timeout) == ("fixed", "k-1", 30)
    assert "k-1" not in repr(choice)
    machine.setenv("CATCHUP_MODEL_URL", URL)
    assert resolve().key == ""


def test_a_key_from_another_hubs_backup_is_asked_for_again(resolve, settings):
    store("openai", model="m", key="k-1")
    settings.SECRET_KEY = "another"
    with pytest.raises(UnusableSetting, match="Enter it again"):
        resolve()


def test_a_stored_model_is_checked_against_the_list(resolve):
    store("openai", model="retired", url=URL)
    setup.remember(setup.load(), [Offer("current")])
    with pytest.raises(UnusableSetting, match="retired"):
        resolve()


def test_an_opening_picks_only_among_what_the_admin_allows(resolve):
    store("openai", model="large", effort="medium", url=URL)
    store("openai", model="small", effort="low", allowed_models=["large"], allowed_efforts=["high"])
    assert resolver.overrides() == {"small": ["high"], "large": ["high"]}
    assert resolve(model="large").effort == "medium"
    assert resolve(effort="high").effort == "high"
    for override in ({"model": "huge"}, {"effort": "max"}):
        with pytest.raises(UnusableSetting, match="admin allows"):
            resolve(**override)


def test_budgets_are_on_until_they_are_turned_off(db, machine):
    assert resolver.budgets() == resolver.Budgets(20, 5, 20_000_000, 5_000_000)
    machine.setenv("CATCHUP_BUDGET_HUB_USD", "none")
    machine.setenv("CATCHUP_BUDGET_PERSON_TOKENS", "0")
    assert resolver.budgets() == resolver.Budgets(None, 5, 20_000_000, 0)
