"""One house rule, and a set of them applied to a value."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from curatorium.core.translation import Message, language_name
from curatorium.learning.lessons.style import rewrites
from curatorium.learning.lessons.style.meaning import Meaning, compare
from curatorium.learning.lessons.style.rewrites import SLOT, replace_phrase

VALUE = "{value}"
LONGEST_VALUE = 300  # anything longer is prose, which no rule is drawn from or applied to


class Kind(StrEnum):
    """In the order in which they are applied."""

    PHRASE = "phrase"
    LANGUAGE = "language"
    NAME_ORDER = "name_order"
    PLACE_ORDER = "place_order"
    FRAME = "frame"  # words around the whole value
    CASE = "case"
    DIGITS = "digits"


@dataclass(frozen=True, order=True)
class Rule:
    kind: Kind
    write: str  # the words to write, or which of the kind's forms
    find: str = ""

    def __str__(self) -> str:
        if self.kind is Kind.FRAME:
            return Message("Write each value as %(words)s", words=_quoted(self.write.replace(VALUE, "…")))
        if self.kind is not Kind.PHRASE:
            return fixed_rules()[self]
        return (
            Message("Write %(write)s for %(find)s", write=_quoted(self.write), find=_quoted(self.find))
            if self.write
            else Message("Leave out %(find)s", find=_quoted(self.find))
        )

    def rewrite(self, text: str) -> str:
        """Whatever that does to its meaning."""
        match self.kind:
            case Kind.PHRASE:
                return replace_phrase(self.find, self.write, text)
            case Kind.LANGUAGE:
                return rewrites.name_places(self.write, text)
            case Kind.NAME_ORDER:
                return rewrites.order_names(self.write == "surname", text)
            case Kind.PLACE_ORDER:
                return rewrites.order_places(self.write == "broad", text)
            case Kind.FRAME:
                start, _, end = self.write.partition(VALUE)
                return text if text.startswith(start) and text.endswith(end) else start + text + end
            case Kind.CASE:
                return rewrites.set_case(self.write, text)
            case Kind.DIGITS:
                return rewrites.set_digits(self.write, text)

    @property
    def precedence(self) -> tuple[int, int]:
        """The phrase that spells out more goes first."""
        return list(Kind).index(self.kind), -len(SLOT.sub("", self.find))


def _quoted(words: str) -> str:
    # The isolates keep right-to-left words from reordering the sentence.
    is_mixed = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in words)
    shown = SLOT.sub("#", words)
    return f"“\u2068{shown}\u2069”" if is_mixed else f"“{shown}”"


def _language(code: str) -> str:
    return Message("Chinese (Traditional)") if code == "zh_Hant" else language_name(code)


@lru_cache(maxsize=1)
def fixed_rules() -> dict[Rule, str]:
    """Those that have no words of their own, and what each says."""
    return {
        Rule(Kind.NAME_ORDER, "surname"): Message("Put the surname first"),
        Rule(Kind.NAME_ORDER, "given"): Message("Put the given name first"),
        Rule(Kind.PLACE_ORDER, "broad"): Message("Put the broadest place first"),
        Rule(Kind.PLACE_ORDER, "narrow"): Message("Put the narrowest place first"),
        Rule(Kind.CASE, "capital"): Message("Begin with a capital"),
        Rule(Kind.CASE, "lower"): Message("Write in lower case"),
        Rule(Kind.CASE, "upper"): Message("Write in capitals"),
        Rule(Kind.DIGITS, "0"): Message("Use Western digits"),
        Rule(Kind.DIGITS, "٠"): Message("Use Arabic-Indic digits"),
        Rule(Kind.DIGITS, "۰"): Message("Use Persian digits"),
        Rule(Kind.DIGITS, "०"): Message("Use Devanagari digits"),
        Rule(Kind.DIGITS, "০"): Message("Use Bengali digits"),
        Rule(Kind.DIGITS, "０"): Message("Use full-width digits"),
        **{
            Rule(Kind.LANGUAGE, one): Message("Name countries in %(language)s", language=_language(one))
            for one in rewrites.LANGUAGES
        },
    }


@lru_cache(maxsize=65536)
def restyled(rule: Rule, field: str, text: str, trusted: bool = False) -> str:
    """Only a rule that a curator wrote, and is so `trusted`, may change what a value says."""
    if not 0 < len(text) <= LONGEST_VALUE:
        return text
    composed = unicodedata.normalize("NFC", text)
    changed = rule.rewrite(composed)
    if changed == composed or not changed:
        return text
    return changed if trusted or compare(field, composed, changed) is not Meaning.DIFFERENT else text


def apply_rules(
    rules: Sequence[Rule], field: str, text: str, trusted: Iterable[Rule] = ()
) -> tuple[str, list[Rule]]:
    """The value in house style, and the rules used. `rules` come strongest first.

    Each is used once at most, and may work on what another wrote.
    """
    forms_chosen = {rule.kind: rule for rule in reversed(rules)}  # a value has only one case, language, order
    waiting = [rule for rule in rules if rule.kind is Kind.PHRASE or forms_chosen[rule.kind] == rule]
    waiting.sort(key=lambda rule: rule.precedence)
    used: list[Rule] = []
    written = set(trusted)
    while rule := next((one for one in waiting if restyled(one, field, text, one in written) != text), None):
        text = restyled(rule, field, text, rule in written)
        waiting.remove(rule)
        used.append(rule)
    return text, used
