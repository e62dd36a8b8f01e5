"""A request key makes a decision safe to send twice. It stands for one content, and for no other."""

import hashlib
from dataclasses import dataclass

from django.http import QueryDict

from curatorium.core.errors import Refused, Stale
from curatorium.terms.text import storable

LONGEST_KEY = 200
# They may differ between two sendings of the same choices.
_NOT_CONTENT = ("csrfmiddlewaretoken", "request_key", "version")


class KeyReused(Stale):
    """The key has already saved something else."""


@dataclass(frozen=True)
class RequestKey:
    key: str
    digest: str

    @classmethod
    def of(cls, key: str, content: object) -> "RequestKey":
        """`content` is what was asked for, in plain values: nothing that carrying it out would change."""
        if not 0 < len(key := storable(key)) <= LONGEST_KEY:
            raise Refused(f"A request key needs 1 to {LONGEST_KEY} characters.")
        return cls(key, hashlib.sha256(ascii(content).encode()).hexdigest())

    def check_repeat(self, earlier_digest: str) -> None:
        """Call where the key is found to be in use. It passes only the very request that used it."""
        if earlier_digest != self.digest:
            raise KeyReused("This form has already saved something else, so this was not saved.")


def form_content(form: QueryDict) -> list[tuple[str, list[str]]]:
    return sorted((name, values) for name, values in form.lists() if name not in _NOT_CONTENT)
