"""Reading and writing the settings that admins change in the browser."""

from typing import Any

from django.db.models import QuerySet

from curatorium.core.models import Option
from curatorium.core.prepared import Prepared, Slot


@Prepared
def _option(key: Slot) -> QuerySet[Option]:
    return Option.objects.filter(key=key)


def get_option(key: str, default: Any) -> Any:
    stored = _option.first(key)
    return default if stored is None else stored.value


def set_option(key: str, value: Any) -> None:
    Option.objects.update_or_create(key=key, defaults={"value": value})
