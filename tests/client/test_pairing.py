"""The hub's side of `catchup login`."""

from django.test import Client
from django.utils import timezone

from config import limits
from sessions_app.models import Device, Pairing
from sessions_app.models.pairing import LIFETIME
from sessions_app.models.people import hash_token


def begin(anonymous, **fields):
    return anonymous.post("/api/pairings", {"name": "build-1", **fields}, format="json").json()


def collect(anonymous, offer):
    return anonymous.post("/api/pairings/token", {"secret": offer["secret"]}, format="json")


def approve(member, offer, **fields):
    return member.browser.post("/pair", {"code": offer["code"], "name": "build-1", **fields})


def paired_device(anonymous, offer):
    return Device.objects.get(token_hash=hash_token(collect(anonymous, offer).json()["token"]))


def test_an_approved_code_gives_its_machine_one_token(teammate, anonymous):
    offer = begin(anonymous)
    assert "build-1" in teammate.browser.get("/pair", {"code": offer["code"].lower().replace("-", " ")}).text
    assert collect(anonymous, offer).json() == {"token": None, "owner": None}
    approve(teammate, offer, name="Build server")
    device = paired_device(anonymous, offer)
    assert (device.owner, device.name, device.upload_only) == (teammate.person, "Build server", False)
    assert collect(anonymous, offer).status_code == 404


def test_either_side_can_limit_the_token_to_uploading(owner, anonymous):
    asked, imposed = begin(anonymous, uploadOnly=True), begin(anonymous)
    approve(owner, asked), approve(owner, imposed, upload_only="on")
    assert paired_device(anonymous, asked).upload_only and paired_device(anonymous, imposed).upload_only


def test_approving_takes_a_sign_in_and_happens_once(owner, teammate, anonymous):
    offer = begin(anonymous)
    assert Client().post("/pair", {"code": offer["code"], "name": "x"}).status_code == 302
    approve(owner, offer)
    assert approve(teammate, offer).status_code == 404
    assert paired_device(anonymous, offer).owner == owner.person


def test_a_refused_or_expired_code_gives_nothing(owner, anonymous):
    refused, expired = begin(anonymous), begin(anonymous)
    approve(owner, refused, refuse=""), approve(owner, expired)
    assert collect(anonymous, refused).status_code == 404
    Pairing.objects.update(created_at=timezone.now() - LIFETIME)
    assert collect(anonymous, expired).status_code == 404


def test_guessing_codes_is_throttled(owner, anonymous):
    offer = begin(anonymous)
    for _ in range(limits.MAX_SIGN_IN_FAILURES):
        assert owner.browser.get("/pair", {"code": "BBBB-BBBB\0"}).status_code == 404
    assert approve(owner, offer).status_code == 429


def test_pairing_again_keeps_the_device_only_for_its_own_owner(owner, teammate, anonymous):
    approve(teammate, offer := begin(anonymous, previousToken=owner.token))
    assert paired_device(anonymous, offer) != owner.device
    approve(owner, offer := begin(anonymous, previousToken=owner.token))
    assert paired_device(anonymous, offer) == owner.device
    assert not Device.objects.filter(token_hash=hash_token(owner.token)).exists()
