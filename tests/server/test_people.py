import pytest
from django.core.exceptions import ValidationError

from sessions_app.accounts import people


def test_the_first_person_is_an_admin_and_the_next_is_not(db):
    assert [people.add(name).is_staff for name in ("owner", "teammate")] == [True, False]


@pytest.mark.parametrize("name", ["", "two words", "OWNER", "x" * 151, "a\0b"])
def test_a_bad_or_taken_name_is_refused(owner, name):
    with pytest.raises(ValidationError):
        people.add(name)


def test_the_last_admin_stays_one(owner, teammate):
    with pytest.raises(ValidationError, match="only admin"):
        people.set_admin(owner.person, False)
    people.set_admin(teammate.person, True)
    people.set_admin(owner.person, False)
    assert not people.named("owner").is_staff


def test_commands_add_a_person_and_print_only_their_link_or_token(hub):
    link = hub.run("user", "add", "newcomer", "--admin").stdout.strip()
    assert hub.client().get(link).status_code == 302
    [token] = hub.run("token", "create", "newcomer").stdout.splitlines()
    assert hub.client(token).get("/api/inbox-items").status_code == 200
    hub.run("user", "admin", "newcomer", "--remove")
    assert hub.sql("SELECT is_staff FROM sessions_app_person WHERE username = 'newcomer'") == [(False,)]


def test_a_command_for_nobody_says_so(hub):
    done = hub.run("token", "create", "nobody-here", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Nobody here is named 'nobody-here'" in done.stderr
