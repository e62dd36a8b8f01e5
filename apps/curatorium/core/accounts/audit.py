"""Who signed in, changed rights, took data out, deleted or withheld. Actions write it, and admins read it."""

from curatorium.core.accounts.models import AuditEntry, User
from curatorium.terms.text import storable

Event = AuditEntry.Event


def record(event: Event, by: User | str | None, text: str, address: str = "") -> None:
    """`text` is a `Message` that names things in words, so that it outlives them.

    Call it inside the action's transaction. `by` is None for a command, which nobody signs in to run.
    """
    if storable(text) != text:  # a file's name, say
        text = storable(text)
    AuditEntry.objects.create(event=event, person=str(by or "")[:150], text=text, address=address)
