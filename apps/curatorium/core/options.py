"""Reading and writing the settings that admins change in the browser."""

from typing import Any

from curatorium.core.models import Option

ALLOWED_HOSTS_OPTION = "allowed_hosts"


def get_option(key: str, default: Any) -> Any:
    return next(iter(Option.objects.filter(key=key).values_list("value", flat=True)), default)


def set_option(key: str, value: Any) -> None:
    Option.objects.update_or_create(key=key, defaults={"value": value})


def allowed_hosts() -> list[str]:
    """Those that may be fetched from though their addresses are private."""
    return get_option(ALLOWED_HOSTS_OPTION, [])
