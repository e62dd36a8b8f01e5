"""The years that follow a maker's name."""

import re
import unicodedata

from curatorium.terms.makers.vocabulary import key

_LONGEST_LIFE = 115
_ACTIVE = {
    "active",
    "act",
    "fl",
    "flourished",
    "actif",
    "tatig",
    "attivo",
    "activo",
    "verksam",
    "est",
    "founded",
}
_BORN = {"b", "born", "ne", "nee", "geb", "nato", "fodd", "baptized", "*"}
_DIED = {"d", "died", "mort", "gest", "morto", "dod", "†"}
_LEAD_IN = {
    "c",
    "ca",
    "circa",
    "about",
    "by",
    "in",
    "before",
    "after",
    "early",
    "mid",
    "late",
    "first",
    "second",
}
_LEAD_IN |= {"last", "half", "quarter", "of", "the"} | _ACTIVE | _BORN | _DIED
_YEAR = re.compile(r"(?<![\d/])\d{3,4}(?!\d|s|th)")
_SHORT_END = re.compile(r"(\d\d)(\d\d) ?[-–—] ?(\d\d)(?![\d/])")
_DATED = re.compile(r"\d{3}|\d(?:th|st|nd|rd)(?:[- ]cent| or| and| to)", re.IGNORECASE)


def split_off_dates(tokens: list[str]) -> tuple[list[str], str]:
    """The words before any dates, and the dates. "Master of 1518" keeps its year."""
    for index, token in enumerate(tokens):
        if any(character.isdigit() for character in token) and _DATED.search(
            " ".join(tokens[index : index + 2])
        ):
            if index > 1 and key(" ".join(tokens[:2])) == "master of" and index == len(tokens) - 1:
                break
            start = index
            while start and tokens[start - 1].islower() and key(tokens[start - 1]) in _LEAD_IN:
                start -= 1
            return tokens[:start], " ".join(tokens[start:])
    return tokens, ""


def life_dates(text: str) -> tuple[int | None, int | None]:
    """The years of birth and death, where the text gives them."""
    text = "".join(str(unicodedata.decimal(character, character)) for character in text[:200])
    text = _SHORT_END.sub(r"\1\2-\1\3", text)
    sign = -1 if re.search(r"\bb\.? ?c(?:\.|e|\b)(?!\.? ?\d)", text, re.IGNORECASE) else 1
    born = died = None
    unmarked: list[int] = []
    active, start = False, 0
    for found in _YEAR.finditer(text):
        year, before = sign * int(found[0]), set(key(text[start : found.start()]).split())
        start = found.end()
        active = active or bool(before & _ACTIVE)
        if before & _DIED:
            died = None if "after" in before else year
        elif before & _BORN:
            born = year
        elif not active:
            unmarked.append(year)
            if "after" in before:  # alive then, and nobody knows for how long
                return (born or (unmarked[0] if len(unmarked) > 1 else None)), None
    if len(unmarked) > 1:
        born, died = born or unmarked[0], died or unmarked[-1]
    elif unmarked and born:
        died = died or unmarked[0]
    elif unmarked and re.search(r"\d ?[-–—] ?$", text):
        born = unmarked[0]
    if born and died and not 0 <= died - born <= _LONGEST_LIFE:
        return None, None
    return born, died
