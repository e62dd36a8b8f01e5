"""Who signed in, changed rights, took data out, deleted or withheld. Actions write it, and admins read it."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from curatorium.core.accounts.models import AuditEntry, User
from curatorium.core.accounts.throttle import client_address
from curatorium.terms.text import storable

Event = AuditEntry.Event


def record(event: Event, by: User | str | None, text: str, address: str = "") -> None:
    """`text` is a `Message` that names things in words, so that it outlives them.

    Call it inside the action's transaction. `by` is None for a command, which nobody signs in to run.
    """
    AuditEntry.objects.create(event=event, person=str(by or "")[:150], text=storable(text), address=address)


def record_failure(request: HttpRequest, person: User | None, text: str) -> None:
    """For failures that nothing limits. A minute's repeats are one entry, or they would bury the rest."""
    address, since = client_address(request), timezone.now() - timedelta(minutes=1)
    alike = AuditEntry.objects.filter(at__gt=since, address=address, person=str(person or ""), text=text)
    if not alike.exists():
        record(Event.FAILED_SIGN_IN, person, text, address)
