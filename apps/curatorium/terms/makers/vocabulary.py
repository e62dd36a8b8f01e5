"""The word lists in vocabulary.toml, in the form in which they are looked up."""

import re
import tomllib
from enum import StrEnum
from functools import lru_cache
from importlib.resources import files

from curatorium.terms.text import fold


class Attribution(StrEnum):
    """How the work stands to the person named."""

    OWN = "own"
    DOUBTED = "doubted"
    REJECTED = "rejected"
    BYSTANDER = "bystander"  # a sitter, donor or patron
    WORKSHOP = "workshop"
    CIRCLE = "circle"
    FOLLOWER = "follower"
    STYLE = "style"
    AFTER = "after"

    @property
    def by_named_person(self) -> bool:
        return self in (Attribution.OWN, Attribution.DOUBTED)


@lru_cache(maxsize=16384)
def key(text: str) -> str:
    """A phrase without its case, accents and punctuation."""
    return " ".join(re.sub(r"[.,:'’?()\[\]\"“”-]", " ", fold(text)).split())


def read_data(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _keys(listed: str) -> frozenset[str]:
    return frozenset(key(phrase) for phrase in listed.split(","))


_LISTS = tomllib.loads(read_data("vocabulary.toml"))

AND = _keys(_LISTS["and"])
OR = _keys(_LISTS["or"])
ALIAS = _keys(_LISTS["alias"])
FIRM = _keys(_LISTS["firm"])
BUSINESSES = _keys(_LISTS["businesses"])
PARTICLES = _keys(_LISTS["particles"])
HONORIFICS = _keys(_LISTS["honorifics"])
AFTER_NAME = _keys(_LISTS["after_name"])
SCHOOLS = _keys(_LISTS["schools"])
PEERAGES = _keys(_LISTS["peerages"])
CREDITS = _keys(_LISTS["credits"])
MASTERS = _keys(_LISTS["masters"])
UNKNOWN = _keys(_LISTS["unknown"])
NOBODY = _keys(_LISTS["nobody"])
ROLES = _keys(_LISTS["roles"])
BYSTANDERS = _keys(_LISTS["bystanders"])
DEMONYMS = _keys(_LISTS["demonyms"])
DEMONYM_MODIFIERS = _keys(_LISTS["demonym_modifiers"])
GENERATIONS = {
    phrase: int(rank) for rank, listed in _LISTS["generations"].items() for phrase in _keys(listed)
}
QUALIFIERS = {
    phrase: Attribution(kind) for kind, listed in _LISTS["qualifiers"].items() for phrase in _keys(listed)
} | dict.fromkeys((phrase for phrase in BYSTANDERS if " " in phrase), Attribution.BYSTANDER)
