"""The concepts of a field's vocabulary that an object's texts name."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from curatorium.catalog.fields import FIELDS, TITLE, FieldKind, field_kind
from curatorium.catalog.vocabularies.meaning import Meaning
from curatorium.catalog.vocabularies.thesaurus import Thesaurus, unless_contentious
from curatorium.core.translation import Message
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts
from curatorium.inference.facts import GENRES
from curatorium.judging.rules.wording import STOCK_PHRASES
from curatorium.terms.denials import split_denial
from curatorium.terms.phrases import UNSPACED, WORD, words_of

_WORD = re.compile(WORD)
_BREAK = re.compile(r"[,;:.!?()\[\]|\n、。،]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MOST_WORDS, _LONGEST_LABEL = 200, 5
# A title often says what a thing is. A people or a place that it names is as often the subject.
_TERM_IN_TITLE, _TERM_ELSEWHERE, _NAME = 0.6, 0.4, 0.25
Span = tuple[int, int]


def named_in(thesaurus: Thesaurus, objects: Sequence[Facts]) -> list[list[Candidate]]:
    """Each object's, in their order."""
    kind = field_kind(thesaurus.field)
    sources = [] if kind in (FieldKind.TEXT, FieldKind.DATE) else list(GENRES)
    texts = [[(name, text) for name in sources for text in facts.wordings(name)] for facts in objects]
    spans = {text: list(_spans(text, kind is not FieldKind.TERM)) for own in texts for _, text in own}
    meanings = thesaurus.read(text[start:end] for text, own in spans.items() for start, end in own)
    found: list[list[Candidate]] = [[] for _ in objects]
    for candidates, own in zip(found, texts, strict=True):
        for name, text in own:
            reached, denied = 0, split_denial(text[:4000])[1]
            for start, end in spans[text]:
                said = text[start:end]
                if start >= reached and said in meanings and not STOCK_PHRASES.get(words_of(said)):
                    reached = end
                    if not any(said in one for one in denied):
                        candidates.append(_candidate(thesaurus.field, name, said, meanings[said]))
    return found


def _spans(text: str, is_proper: bool) -> Iterator[Span]:
    """Every run of words that could be a label: from each word on, the longest first."""
    words = list(islice(_WORD.finditer(text), _MOST_WORDS))
    for at, first in enumerate(words):
        if is_proper and first[0].islower():
            continue
        for last in reversed(words[at : at + _LONGEST_LABEL]):
            said = text[first.start() : last.end()]
            if len(said) > (1 if _UNSPACED.match(said) else 2) and not (
                _BREAK.search(said) or said.isdecimal()
            ):
                yield first.start(), last.end()


def _candidate(field: str, source: str, said: str, meaning: Meaning) -> Candidate:
    strength = _TERM_IN_TITLE if source == TITLE.name else _TERM_ELSEWHERE
    return Candidate(
        unless_contentious(field, said, meaning.wording),
        [Evidence(EvidenceKind.RECORD, said, field=source)],
        strength if field_kind(field) is FieldKind.TERM else _NAME,
        f"label in {source}",
        reason=Message("The %(field)s says “%(words)s”.", field=FIELDS[source].label.lower(), words=said),
    )
