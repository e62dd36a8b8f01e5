"""Which of Local Contexts' Traditional Knowledge and Biocultural Labels restrict an object's use.

A community may retitle or translate a label, so one that is not known to leave use open restricts it.
"""

import re
from collections.abc import Iterable, Iterator

from curatorium.terms.text import fold

# By code, a pattern for the name as `_words` spells it.
_RESTRICTING = {
    "ss": "(?:secret|sacred)(?: (?:and |or )?(?:secret|sacred))?",
    "cs": "cultural(?:ly)? sensitiv(?:e|ity)",
    "co": "community use(?: only)?",
    "s": "seasonal",
    "wr": "wom[ae]n(?: ?s)? restricted",
    "mr": "m[ae]n(?: ?s)? restricted",
    "wg": "wom[ae]n(?: ?s)? general",
    "mg": "m[ae]n(?: ?s)? general",
    "cl": "clan",
    "f": "family",
    "o": "outreach",
    "nc": "non ?commercial",
    "nv": "non ?verified",
    "cnv": "consent non ?verified",
    "r": "research(?: use)?",
}
_OPEN = {
    "a": "attribution(?: incomplete)?",
    "mc": "multiple communit(?:y|ies)",
    "cv": "community voice|consent verified",
    "cr": "creative",
    "v": "verified",
    "oc": "open to commerciali[sz]ation|commercial(?:i[sz]ation)?|c",
    "cb": "open to collaborat(?:e|ion)|collaboration",
    "p": "provenance",
    "notice": "(?:attribution incomplete )?notices?",
}
_NAMES = "|".join(
    f"(?P<{code}>{name.replace(' ', ' ?').replace('??', '?')}|{code})"
    for code, name in (_RESTRICTING | _OPEN).items()
)
_FAMILY = r"\b(?:tk|bc|traditional knowledge|biocultural) ?(?:labels? ?)?"
_NAMED = re.compile(rf"{_FAMILY}(?:{_NAMES})\b")
_BARE = re.compile(rf"(?:{_NAMES})(?: label)?")
_UNKNOWN = re.compile(r"\b(?:tk|bc) (?!labels?\b)\w|secret|sacred|restricted|sensitive|seasonal|use only")
_NO_LABEL = {"", "none", "no", "n a", "na", "null", "nan", "false", "0", "no label", "no labels"}
# Outside the labels' own column, "BC" is mostly a date.
_NAMED_ELSEWHERE = re.compile(
    rf"\b(?:tk|traditional knowledge labels?|localcontexts org label bc) (?:labels? )?(?:{_NAMES})\b"
)


def restrictions(labels: Iterable[object], rights: str = "", record: str = "") -> dict[str, str]:
    """The wording of each restricting label, under a key that all its spellings share.

    A source may also have put one among the rights, or in a part of its record that fills no field.
    """
    found: dict[str, str] = {}
    for label in map(str, labels):
        for key in _keys(_words(label)):
            found.setdefault(key, label)
    for code, _ in _named_in(rights):
        found.setdefault(code, rights)
    for code, name in _named_in(record):
        if name != code:  # "TK-S-12" may be a shelf
            found.setdefault(code, name.title())
    return found


def _named_in(text: str) -> Iterator[tuple[str, str]]:
    lower = text.lower()  # every imported record passes here, and nearly all end with this test
    if "tk" in lower or "traditional knowledge" in lower or "localcontexts" in lower:
        for named in _NAMED_ELSEWHERE.finditer(_words(text.replace("\\n", " "))):
            if (code := named.lastgroup or "") in _RESTRICTING:
                yield code, named[code]


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(text)))


def _keys(words: str) -> Iterator[str]:
    if words in _NO_LABEL:
        return
    named = list(_NAMED.finditer(words)) or list(filter(None, [_BARE.fullmatch(words)]))
    if codes := [one.lastgroup for one in named if one.lastgroup in _RESTRICTING]:
        yield from filter(None, codes)
    elif not named or _UNKNOWN.search(_NAMED.sub("", words)):
        yield words
