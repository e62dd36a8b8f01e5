"""Which of the glossaries' terms a text holds. Plain Python."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.terms.makers import parse_makers
from curatorium.terms.mentions import is_personal
from curatorium.terms.phrases import Phrases
from curatorium.terms.spotting import Spot, composed, forms_of, spot, tokens_in

PAIRS, EVERYWHERE = "vqa", "*"  # beside the names of fields, as places where a term is not flagged
LONGEST_TERM = 200


@dataclass(frozen=True)
class Term:
    wording: str
    language: str = ""
    explanation: str = ""
    advice: Sequence[str] = ()
    alternatives: Sequence[str] = ()
    variants: Sequence[str] = ()  # spellings and forms that no rule gives
    not_in: Sequence[str] = ()
    glossary: str = ""

    @property
    def key(self) -> str:
        """The same for one word in several languages or glossaries."""
        return " ".join(tokens_in(self.wording))[:LONGEST_TERM]

    def is_flagged_in(self, field: str) -> bool:
        return field not in self.not_in and EVERYWHERE not in self.not_in


class Finder:
    def __init__(self, terms: Iterable[Term]) -> None:
        self.by_key: defaultdict[str, list[Term]] = defaultdict(list)
        for term in terms:
            self.by_key[term.key].append(term)
        self._languages = {_base(term.language) for own in self.by_key.values() for term in own}
        self._phrases: dict[tuple[str, str | None], Phrases[str]] = {}

    def spots(self, text: str, field: str, language: str = "") -> list[Spot[str]]:
        """Where each stands in the `composed` text, with its key."""
        # All the languages that no glossary has are alike.
        known = (_base(language) if _base(language) in self._languages else "other") if language else None
        if (field, known) not in self._phrases:
            self._phrases[field, known] = self._phrases_for(field, known)
        found = spot(self._phrases[field, known], text)
        return (
            _outside_names(found, composed(text)) if found and field_kind(field) is FieldKind.NAME else found
        )

    def keys_in(self, text: str, field: str, language: str = "") -> list[str]:
        return list(dict.fromkeys(one.meaning for one in self.spots(text, field, language)))

    def term(self, key: str, *languages: str) -> Term:
        """As explained in the first of these languages that it is."""
        own = self.by_key[key]
        return next(
            (one for wanted in languages for one in own if _base(one.language) == _base(wanted)), own[0]
        )

    def _phrases_for(self, field: str, language: str | None) -> Phrases[str]:
        flagged = []
        for key, own in self.by_key.items():
            # The Dutch "wit" is no term in English. One that two languages share, as "Eskimo", is in any.
            languages = {_base(one.language) for one in own}
            if language is None or len(languages) > 1 or languages & {"", language}:
                flagged += [(key, one) for one in own if one.is_flagged_in(field)]
        phrases: Phrases[str] = Phrases()
        for _, term in flagged:  # what a glossary advises is not flagged for a word in it: "mixed race"
            for wording in term.alternatives:
                for form in forms_of(wording, term.language):
                    phrases.put(form, "")
        forms = [
            (at == 0, form, key)
            for key, term in flagged
            for wording in (term.wording, *term.variants)
            for at, form in enumerate(forms_of(wording, term.language))
        ]
        for _, form, key in sorted(forms):  # a term itself comes last, and so beats another's inflection
            phrases.put(form, key)
        return phrases


def _base(language: str) -> str:
    return language.lower().partition("-")[0]


def _outside_names(found: list[Spot[str]], text: str) -> list[Spot[str]]:
    """Clarence White's name is his own, but "Eskimo artist" is a description."""
    written = (maker.name for maker in parse_makers(text))
    names = [name for name in written if is_personal(" ".join(name.split(",")[::-1]).strip())]
    return [one for one in found if not any(text[one.start : one.end] in name for name in names)]
