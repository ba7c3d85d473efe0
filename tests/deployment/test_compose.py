import pytest

from tests.deployment.compose import services

GIVEN = {"CATCHUP_DOMAIN": "hub.example.com", "POSTGRES_PASSWORD": "chosen"}


def test_only_the_proxy_is_exposed_and_every_lasting_service_is_checked():
    found = services(**GIVEN)
    assert [name for name, service in found.items() if "ports" in service] == ["proxy"]
    assert [name for name, service in found.items() if "healthcheck" not in service] == ["migrate"]


def test_there_is_no_default_password():
    with pytest.raises(KeyError, match="POSTGRES_PASSWORD"):
        services(CATCHUP_DOMAIN="hub.example.com")
