from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from catchup.hub.templatetags import ui


@pytest.mark.parametrize(
    ("minutes", "text"), [(-10, "now"), (0, "now"), (59, "59m ago"), (60, "1h ago"), (2900, "2d ago")]
)
def test_an_age_is_given_in_its_largest_unit(minutes, text):
    assert strip_tags(ui.age(timezone.now() - timedelta(minutes=minutes), "ago")) == text


def test_token_counts_keep_three_figures():
    counts = [None, 0, 999, 1000, 49_467, 999_499, 999_500, 2_340_000_000]
    assert [ui.tokens(n) for n in counts] == ["unknown", "0", "999", "1k", "49.5k", "999k", "1M", "2.34B"]


def test_a_small_cost_is_never_shown_as_nothing():
    costs = [None, 0, 0.00002, 0.0035, 1234.5]
    assert [ui.money(cost) for cost in costs] == ["unknown", "$0.00", "<$0.0001", "$0.0035", "$1,234.50"]
