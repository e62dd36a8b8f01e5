"""What every reader gives, and the checks that they share."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import quote

from curatorium.catalog.vocabularies.editions import Entry
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.text import storable

LONGEST_LABEL, LONGEST_URI, LONGEST_NOTE = 1000, 500, 5000
MOST_CONCEPTS = 5_000_000
_EXAMPLES = 5
_URI = re.compile(r"(?:https?://|urn:|ark:|tag:|info:|doi:|hdl:)\S+", re.IGNORECASE)


@dataclass
class Reading:
    form: str  # such as "Turtle"
    entries: list[Entry] = field(default_factory=list)
    unnamed: set[str] = field(default_factory=set)  # URIs that were made from labels, for want of any id
    # By what is amiss, the places where it is.
    _remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def remark(self, fault: str, place: str) -> None:
        self._remarks[fault].append(place)

    @property
    def warnings(self) -> list[Message]:
        return [
            Message(
                "%(fault)s (%(count)s): %(places)s",
                fault=fault,
                count=len(places),
                places=storable("; ".join(one[:120] for one in places[:_EXAMPLES]))
                + "; …" * (len(places) > _EXAMPLES),
            )
            for fault, places in self._remarks.items()
        ]

    def add(self, entry: Entry) -> None:
        """Tidied and sorted, so that the same concept has the same digest in whatever order it is written."""
        if len(entry.uri.encode()) > LONGEST_URI:
            return self.remark(Message("Left out, as the identifier is too long"), entry.uri)
        for kind in ("preferred", "alternative", "hidden"):
            labels = {(tidy(text), language) for text, language in getattr(entry, kind)}
            if long := {one for one in labels if len(one[0]) > LONGEST_LABEL}:
                self.remark(Message("Labels left out, as they are too long"), entry.uri)
            setattr(entry, kind, [list(one) for one in sorted(labels - long) if one[0]])
        if not entry.preferred:
            return self.remark(Message("Left out, as there is no preferred label"), entry.uri)
        entry.broader = sorted(set(entry.broader) - {entry.uri})
        entry.links = sorted(set(entry.links) - {entry.uri})
        entry.note = storable(entry.note).strip()[:LONGEST_NOTE]
        if len(self.entries) == MOST_CONCEPTS:
            raise Refused(Message("A vocabulary may hold %(most)s concepts at most.", most=MOST_CONCEPTS))
        return self.entries.append(entry)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", storable(text).replace("\ufeff", "")).split())


def is_uri(text: str) -> bool:
    return bool(_URI.fullmatch(text))


def own_uri(base: str, name: str) -> str:
    """For a concept whose file gives it no URI."""
    return base + quote(storable(name), safe="/")
