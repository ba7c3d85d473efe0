from tests.hub import wait_for
from tests.projections import everything_stored
from tests.readers.samples import WRITERS
from tests.secrets.planted import plant
from tests.standin import StandIn


def test_planted_secrets_reach_neither_the_database_nor_the_logs_nor_the_model(start_hub):
    secrets = plant().values()
    text = "Zebra\n" + "\n\n".join(secret.text for secret in secrets)
    brief = " and ".join(secret.text for secret in secrets if "\n" not in secret.text)[:1900].rpartition(
        " and "
    )[0]
    with StandIn() as model:
        hub = start_hub(CATCHUP_LOG_LEVEL="DEBUG", **model.environment)
        api = hub.owner.api
        for writer in WRITERS.values():
            session = hub.owner.push(writer().prompt(text).shell(text, text).reply(text))
            url = f"/api/sessions/{session}"
            wait_for(lambda url=url: api.put(f"{url}/summary/viewers/tab").json()["status"] != "folding")
            message = api.get(f"{url}/messages").json()["messages"][0]["id"]
            about = {"relatedSessionId": session}
            event = {"eventType": "failed", "summary": brief, "idempotencyKey": f"{session}:{brief[:51]}"}
            for path, body in {
                f"{url}/pins": {"messageId": message, "summary": brief},
                "/api/system-events": {**about, **event},
                "/api/overseer/convo-turns": {**about, "question": brief, "answer": text},
            }.items():
                assert api.post(path, json=body).status_code == 201, path
        api.post("/api/overseer/converse", json={"question": f"Giraffe {brief}"})
        assert api.get("/api/search", params={"q": brief[:400]}).status_code == 200

    places = {"database": everything_stored(hub.sql), "model": "\n".join(call.text for call in model.calls)}
    assert all("Zebra" in place and "MASKED" in place for place in places.values())
    assert "Giraffe" in places["model"] and "api/search" in hub.logs
    for name, place in {**places, "logs": hub.logs + hub.output.replace(hub.first_link, "")}.items():
        place = place.lower()
        assert [part for secret in secrets for part in secret.parts if part.lower() in place] == [], name
