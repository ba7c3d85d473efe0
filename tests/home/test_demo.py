import pytest
from django.core.management import CommandError, call_command

from sessions_app.models import Session, Thread
from tests.home.pages import groups


def test_every_session_of_the_fleet_is_in_its_group(owner, settings):
    settings.DEMO = True
    call_command("load_demo")
    call_command("load_demo")

    assert groups(owner) == {
        "needs-you": [
            "Split the invoices table by month",
            "Rotate the payment gateway's signing key",
            "Keep the basket while offline",
            "Stop double charges when checkout is retried",
            "Re-embed the catalogue with the new model",
            "Round VAT per line instead of per invoice",
            "Upgrade the navigation library",
        ],
        "working": [
            "Add gift cards to the basket",
            "Retry failed webhooks with backoff",
            "Label the checkout screens for screen readers",
            "Tune ranking for misspelt queries",
        ],
        "changed": [
            "Drop discontinued products from suggestions",
            "Serve product images as AVIF",
            "Cut the CI build time",
            "Find out why the basket test is flaky",
            "Page the invoice list by cursor",
            "Alert before TLS certificates expire",
        ],
        "rest": [
            "Translate the returns flow into German",
            "Fix the crash on an empty wish list",
            "Write the database failover runbook",
        ],
    }
    session = Session.objects.get(title__startswith="Stop double charges")
    main = Thread.objects.get(id=session.main_thread_id)
    assert (main.compactions, main.superseded, session.threads.count()) == (1, 1, 2)
    assert "These sessions are invented" in owner.browser.get(session.get_absolute_url()).text


def test_the_fleet_is_never_loaded_beside_real_data(owner):
    with pytest.raises(CommandError, match="real data"):
        call_command("load_demo")
    assert not Session.objects.exists()
    assert "These sessions are invented" not in owner.browser.get("/").text
