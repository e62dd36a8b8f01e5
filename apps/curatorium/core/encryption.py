"""Secrets that the database must hold, encrypted under the site's secret key, which it does not hold."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

_MARK = "fernet "  # with a space, which no model server's key has


def _cipher() -> Fernet:
    # A secret key that was copied to another host may have gained a line's end.
    key = salted_hmac("curatorium stored secrets", "", settings.SECRET_KEY.strip(), algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))


def encrypted(text: str) -> str:
    """What is empty, or encrypted already, stays as it is."""
    return _MARK + _cipher().encrypt(text.encode()).decode() if text and not text.startswith(_MARK) else text


def decrypted(stored: str) -> str | None:
    """None if it was encrypted under another secret key."""
    if not stored.startswith(_MARK):
        return stored
    try:
        return _cipher().decrypt(stored.removeprefix(_MARK).encode()).decode()
    except InvalidToken:
        return None
