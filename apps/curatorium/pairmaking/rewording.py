"""What a language model is asked to make of a filled template, and when its rewording may be used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.catalog.vqa.checks import gives_away
from curatorium.catalog.vqa.language_check import is_in_wrong_language
from curatorium.core.translation import Message
from curatorium.judging.rules.wording import alternatives, weighty_words
from curatorium.terms.denials import split_denial
from curatorium.terms.doubt import is_doubt
from curatorium.terms.languages import language_name, script_of
from curatorium.terms.phrases import words_of
from curatorium.terms.places import read_places
from curatorium.terms.text import fold, storable

SYSTEM = (
    "You edit quiz questions about a picture. Rewrite the question and its answer as natural sentences, "
    "in the same language. Say what kind of thing is pictured. Keep the fact word for word in the answer, "
    "and out of the question. Add no other facts. Reply with one Question line and one Answer line."
    "\n\nExample:\nLanguage: English\nPictured: drum\nQuestion: Who owned this object?\n"
    "Answer: Owner of this object: Ama Mensah.\n"
    "Rewritten:\nQuestion: Who owned this drum?\nAnswer: This drum was owned by Ama Mensah."
    "\n\nExample:\nLanguage: Italian\nPictured: mask\nQuestion: Di che colore è questo oggetto?\n"
    "Answer: Colore di questo oggetto: verde.\n"
    "Rewritten:\nQuestion: Di che colore è questa maschera?\nAnswer: Questa maschera è di colore verde."
)
ANSWER_START = "Question:"
_REPLY = re.compile(r"\s*(?:Question:)?\s*(.+?)\s*\n\s*(?:[^\W\d]{1,12} ?[:：])?\s*(.+?)\s*(\n|\Z)")
_MARKUP = re.compile(r"[<>{}*#`|\ufffd]|https?:")
_CAPITALISED = re.compile(r"(?<=[^\s.!?¿:：] )[^\W\d_]+")


class Discarded(Exception):
    """Why the template's wording stays."""


@dataclass(frozen=True)
class Filled:
    language: str
    kind: str  # of the object, in the catalogue's words
    question: str
    answer: str
    value: str
    siblings: Sequence[str] = ()  # the language's questions about other properties

    @property
    def prompt(self) -> str:
        pictured = f"Pictured: {self.kind}\n" if self.kind else ""
        pair = f"Question: {self.question}\nAnswer: {self.answer}"
        return f"Language: {language_name(self.language)}\n{pictured}{pair}\nRewritten:"

    @property
    def most_tokens(self) -> int:
        """Small models spend a token on every byte or two of a script that they hardly know."""
        text = self.question + self.answer
        return 20 + len(text) // 3 + (len(text.encode()) - len(text))


def refined(filled: Filled, reply: str, truncated: bool) -> tuple[str, str]:
    """The reply's question and answer. Raises Discarded."""
    found = _REPLY.match(storable(reply))
    if truncated and not (found and found[3]):
        raise Discarded(Message("Ran on until it was cut off"))
    if not found or not re.search(r"[?？؟;]$", found[1]):
        raise Discarded(Message("Not a question and an answer"))
    question, answer = found[1], found[2]
    if (words_of(question), words_of(answer)) == (words_of(filled.question), words_of(filled.answer)):
        raise Discarded(Message("Changed nothing"))
    for check, reason in _CHECKS:
        if check(filled, question, answer):
            raise Discarded(reason)
    return question, answer


def _without(text: str, value: str) -> str:
    return re.sub(re.escape(value), " ", text, flags=re.IGNORECASE)


def _gives_away(filled: Filled, question: str, answer: str) -> bool:
    """Even in part: by a surname, or as "Japanese" does Japan."""
    new = set(words_of(question)) - set(words_of(filled.question))
    true, hinted = read_places(filled.value).places, read_places(question).places
    hints = set(hinted) - set(read_places(filled.question).places)
    return bool(
        gives_away(question, filled.value)
        or new & set(weighty_words(filled.value))
        or any(one.touches(other) for one in true for other in hints)
    )


def _changes_language(filled: Filled, question: str, answer: str) -> bool:
    rest = _without(answer, filled.value)
    if is_in_wrong_language(filled.language, question) or is_in_wrong_language(filled.language, rest):
        return True
    new = set(words_of(f"{question} {rest}")) - set(words_of(f"{filled.question} {filled.answer}"))
    if script_of(filled.language) != "Latn":
        return any(word.isascii() and word.isalpha() for word in new)
    if any(
        not word.isascii() and max(word) > "\u036f" and not "\u1e00" <= max(word) <= "\u1eff" for word in new
    ):
        return True
    # The kind is given in English, and a small model pastes it in as it is.
    borrowed = {*weighty_words(filled.kind), "the", "this", "which", "what", "from", "made"}
    return not filled.language.startswith("en") and bool(new & borrowed)


def _loses_fact(filled: Filled, question: str, answer: str) -> bool:
    said, fact = (f" {' '.join(words_of(text))} " for text in (answer, filled.value))
    rest, before = _without(answer, filled.value), _without(filled.answer, filled.value)
    return (
        fact not in said
        or fold(filled.value) not in fold(answer)
        or bool(split_denial(rest)[1] or split_denial(answer)[1]) > bool(split_denial(filled.answer)[1])
        or len(alternatives(rest)) > len(alternatives(before))
        or is_doubt(rest) > is_doubt(before)
    )


def _asks_otherwise(filled: Filled, question: str, answer: str) -> bool:
    """It must keep a word by which the template differs from every other, as "who" or "when"."""
    own, asked = set(words_of(filled.question)), set(words_of(question))
    others = [set(words_of(one)) for one in filled.siblings if one != filled.question]
    telling = own.difference(*others)
    nearness = len(asked & own) / len(asked | own)
    is_nearer = any(len(asked & one) / len(asked | one) > nearness for one in others)
    return is_nearer or not asked & (telling or own)


def _adds_to_it(filled: Filled, question: str, answer: str) -> bool:
    before, after = f"{filled.kind}. {filled.question} {filled.answer}", f"{question} {answer}"
    new = set(words_of(after)) - set(words_of(before))
    capitals = [word for word in _CAPITALISED.findall(after) if word[0].isupper() and fold(word) in new]
    # German gives every noun a capital, and the kind needs one in each sentence.
    names = len(set(capitals)) > filled.language.startswith("de")
    places = set(read_places(after).places) - set(read_places(before).places)
    era = new & {"bc", "bce", "before", "after", "circa", "early", "late", "mid"}
    is_long = len(after) > 1.4 * len(before) + 20
    markup = set(_MARKUP.findall(after)) - set(_MARKUP.findall(before))
    return bool(names or places or era or is_long or markup or any(map(str.isdecimal, new)))


_CHECKS = (
    (_changes_language, Message("Changed or mixed the language")),
    (_gives_away, Message("Gave the answer away")),
    (_loses_fact, Message("Lost the fact")),
    (_asks_otherwise, Message("Asked something else")),
    (_adds_to_it, Message("Added what the record does not say")),
)
