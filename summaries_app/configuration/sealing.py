"""Encrypts a model's key under the hub's secret key, so that a database dump does not hold it."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(key: str) -> str:
    return key and _cipher().encrypt(key.encode()).decode()


def unseal(sealed: str) -> str | None:
    """None if it was sealed under another secret key, as after a restore onto a new hub."""
    try:
        return sealed and _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return None


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("catchup model key", "", algorithm="sha256").digest()))
