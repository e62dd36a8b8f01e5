"""Checks for the likely faults of a pair. They run on every imported pair, so each has to be cheap."""

import re

from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.language_check import COMMON_WORDS, is_in_wrong_language
from curatorium.catalog.vqa.wording import Wording, split_label, split_options
from curatorium.terms.denials import denies
from curatorium.terms.options import read_option

# Plain numbers, since arithmetic on flags is slow.
_MISSING, _LANGUAGE, _GIVEN, _REPEATED, _BROKEN = map(
    int, (Flag.OPTION_MISSING, Flag.WRONG_LANGUAGE, Flag.GIVEN_AWAY, Flag.REPEATED_OPTION, Flag.BROKEN_TEXT)
)
_EDGES = " \t\r\n.。।።!！\"'«»“”「」"
UNFILLED = re.compile(r"\{[A-Za-z_]{2,}\d*\}")
_ASKING = tuple("?？؟;:：")
_OR = re.compile(
    r"\b(?:or|ou|oder|nebo|czy|eller|sau|или|чи|або|ή|أو|أم|یا|או|या|hay|atau|yoksa)\b|還是|还是|それとも|หรือ"
)
_LETTER = re.compile(r"\b[A-Zb-z]\b", re.ASCII)
_OWN_OR = {"nl": "of", "es": "o", "it": "o", "sw": "au"}  # elsewhere these are other words
_PUNCTUATION = ".,;:!?¿¡\"'«»“”()،؟।"
# Hiragana, punctuation, and the Chinese of "it is in".
_GRAMMAR = frozenset("它是在位于於的了这這那个個座。，、「」 ").union(map(chr, range(0x3041, 0x3097)))
# One Han character means something, but letters, katakana and digits do so only as a run.
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]+")
_SPELT = re.compile(r"\d+|[^\W\d\u3000-\u9fff]+")
_UNSPACED = "\u0e00"  # from Thai on, the scripts either run words together or attach particles to them


def faults_of(language: str, kind: str, wording: Wording, key: str = "", name: str = "") -> int:
    """`key` is the source's own note of the right option. `name` is the entity's, if that is the answer."""
    question, answer, options, turns = wording
    flags = 0
    if kind == "open":
        if gives_away(question, answer, language) or (name and gives_away(question, name, language)):
            flags = _GIVEN
    elif kind == "mcq":
        question = split_options(question)[0]
        flags, answer = _choice_faults(language, question, answer, options, key), ""
    if is_in_wrong_language(language, question, answer if kind == "open" else ""):
        flags |= _LANGUAGE
    text = wording.question + wording.answer + "".join(options)
    if "\ufffd" in text or ("{" in text and UNFILLED.search(text)):
        flags |= _BROKEN
    for turn in turns:
        flags |= faults_of(language, "open", Wording(*turn)) & ~_GIVEN
    return flags


def gives_away(question: str, answer: str, language: str = "") -> bool:
    """Whether the answer says nothing that the question has not, unless that offers alternatives."""
    question, answer = question.lower(), answer.strip(_EDGES).lower()
    if len(answer) < 2 or not (_holds(question, answer) or _adds_nothing(question, answer, language)):
        return False
    rest = question.replace(answer, " ")
    return not (_OR.search(rest) or _OWN_OR.get(language) in rest.split())


def _adds_nothing(question: str, answer: str, language: str) -> bool:
    """As in "It is in Kyoto", to a question about Kyoto Tower."""
    if language in ("ja", "zh"):
        content = set(answer) - _GRAMMAR
        return (
            len(content) > 1
            and content.issubset(question)
            and set(_SPELT.findall(answer)).issubset(_SPELT.findall(question))
            and all(run in question for run in _KATAKANA.findall(answer))
        )
    common, found = COMMON_WORDS.get(language, ()), False
    for written in reversed(answer.split()):
        if written not in common:
            if not _holds(question, written.strip(_PUNCTUATION)):
                return False
            found = True
    return found


def _holds(text: str, words: str) -> bool:
    if not words or words not in text:
        return False
    if max(words) >= _UNSPACED and not "\u1e00" <= max(words) <= "\u206f":
        return True
    at = -1
    while (at := text.find(words, at + 1)) >= 0:
        if not (text[at - 1 : at].isalnum() or text[at + len(words) : at + len(words) + 1].isalnum()):
            return True
    return False


def right_option(answer: str, options: tuple[str, ...]) -> int | None:
    """The position of the option that an answer names, by its text or else by its label."""
    plain = [option.strip(_EDGES).lower() for option in options]
    if (whole := answer.strip(_EDGES).lower()) in plain:
        return plain.index(whole)
    position, rest = split_label(answer)
    rest = rest.strip(_EDGES).lower()
    if position is not None and position < len(plain) and rest in plain[position]:
        return position
    # Unlike a model's reply, a pair's answer may be any sentence that holds its option.
    named = [at for at, option in enumerate(plain) if option and _asserts(rest, option)]
    is_settled = position is not None or (len(named) == 1 and not _LETTER.search(answer))  # and so is quick
    if not is_settled and (chosen := read_option(answer, options)) is not None:
        return chosen
    if position in named:
        return position
    if named:
        return max(named, key=lambda at: len(plain[at]))
    # "Ответ — Б." A label followed by other words than its option's names nothing.
    last = split_label(answer.rstrip(_EDGES).rpartition(" ")[2])[0] if position is None else None
    return last if last is not None and last < len(plain) and not denies(answer) else None


def _asserts(text: str, words: str) -> bool:
    return _holds(text, words) and not denies(" ".join(text.partition(words)[0].split()[-3:]))


def options_offered(question: str, answer: str) -> tuple[str, ...]:
    """What a question of no stated kind lists to choose from, as against initials or a list of tasks."""
    stem, listed = split_options(question)
    if not listed or split_options(answer)[1] or any(one.endswith(_ASKING[:3]) for one in listed[:-1]):
        return ()
    is_set_apart = "\n" in question[len(stem) :] or stem.endswith((*_ASKING, *".。।"))
    is_chosen = right_option(answer, listed) is not None or split_label(answer)[0] is not None
    is_label_alone = not split_label(answer)[1]
    is_asked = any(mark in stem for mark in _ASKING[:3])
    return listed if is_label_alone or (is_set_apart and (is_chosen or is_asked)) else ()


def _choice_faults(language: str, stem: str, answer: str, options: tuple[str, ...], key: str) -> int:
    flags = _REPEATED if len({option.lower() for option in options}) < len(options) else 0
    right = right_option(answer, options)
    if key and (right is not None or split_label(answer)[0] is None):
        right = right_option(key, options)
    if right is None:
        return flags | _MISSING
    if gives_away(stem, options[right], language) and sum(gives_away(stem, one) for one in options) == 1:
        flags |= _GIVEN
    return flags
