from typing import Any

from django.contrib.auth.backends import ModelBackend


class WithoutPasswords(ModelBackend):
    """Stands in for Django's while passwords are off, which also ends the sessions that began with one."""

    def authenticate(self, *_: Any, **__: Any) -> None:
        return None
