from tests.transcripts.claude import Claude


def share(member, session, shared=True, **more):
    return member.api.put(f"/api/sessions/{session.id}/sharing", {"shared": shared, **more}, format="json")


def titles(member):
    return {each["title"] for each in member.api.get("/api/sessions").json()["sessions"]}


def test_a_session_is_private_until_shared_and_can_be_unshared(owner, teammate):
    transcript = Claude().prompt("Mine")
    session = owner.push(transcript)
    assert titles(teammate) == set()
    share(owner, session)
    assert titles(teammate) == {"Mine"}
    assert share(teammate, session, False).status_code == 403
    share(owner, session, False)
    owner.push(transcript.reply("More"))
    assert titles(teammate) == set()


def test_a_shared_project_takes_in_past_and_future_sessions_of_its_owner_alone(owner, teammate):
    session = owner.push(Claude().prompt("Past"))
    owner.push(Claude(cwd="/srv/diary").prompt("Elsewhere"))
    assert share(owner, session, project=True).json() == {"shared": True, "projectShared": True}
    owner.push(Claude().prompt("Future"))
    teammate.push(Claude().prompt("Theirs"))
    assert titles(teammate) == {"Past", "Future", "Theirs"}
    assert "Theirs" not in titles(owner)
    owner.browser.post("/sharing", {"project": session.project_key, "shared": "false"})
    owner.push(Claude().prompt("Later"))
    assert titles(teammate) == {"Theirs"}


def test_a_shared_fork_does_not_reveal_its_private_origin(owner, teammate):
    transcript = Claude().prompt("Start").reply("Started.")
    origin = owner.push(transcript)
    fork = owner.push(transcript.fork().prompt("Turn left"), share=True)
    for path in (f"/api/sessions/{fork.id}", f"/sessions/{fork.id}"):
        assert str(origin.id) in owner.browser.get(path).text
        assert str(origin.id) not in teammate.browser.get(path).text


def test_the_same_agent_id_from_another_person_is_another_session(owner, teammate):
    transcript = Claude().prompt("Mine")
    mine = owner.push(transcript, share=True)
    theirs = teammate.push(transcript.reply("Forged"))
    mine.refresh_from_db()
    assert theirs.id != mine.id and mine.message_count == 1


def test_a_session_is_shared_and_purged_from_its_page(hub, member, open_page):
    session_id = member.push(Claude().prompt("Mine"))
    other = hub.person()
    page = open_page(member, f"/sessions/{session_id}")
    for choice, label in (("Share with the team", "shared with the team"), ("Make private", None)):
        page.get_by_label("Share, export or purge").click()
        page.get_by_role("button", name=choice).click()
        page.get_by_text("shared with the team").wait_for(state="visible" if label else "hidden")
        assert other.api.get(f"/api/sessions/{session_id}").status_code == (200 if label else 404)
    page.get_by_label("Share, export or purge").click()
    page.get_by_role("button", name="Purge…").click()
    page.get_by_role("button", name="Purge session").click()
    page.get_by_text("The session is purged").wait_for()
    assert member.api.get(f"/api/sessions/{session_id}").status_code == 404
