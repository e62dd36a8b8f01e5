"""The kinds of job. Each app registers its own in a module or package called `handlers`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from django.utils.module_loading import autodiscover_modules

from curatorium.core.jobs.models import Job

if TYPE_CHECKING:
    from curatorium.core.jobs.leases import Lease

Handler = Callable[["Lease"], None]
SetAside = Callable[[Job, list[Any], str], None]


@dataclass(frozen=True)
class Kind:
    handle: Handler
    # Records items that cannot be done, and why, so that the job goes on. Without it the job fails.
    set_aside: SetAside | None


_KINDS: dict[str, Kind] = {}


def handles(kind: str, set_aside: SetAside | None = None) -> Callable[[Handler], Handler]:
    """Register a handler. It may meet the same chunk twice, and writes only inside `lease.checkpoint()`."""

    def register(handler: Handler) -> Handler:
        _KINDS[kind] = Kind(handler, set_aside)
        return handler

    return register


@cache
def kinds() -> dict[str, Kind]:
    autodiscover_modules("handlers")
    return _KINDS
