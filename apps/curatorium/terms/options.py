"""Reading which option a reply chooses. One that does not plainly choose one is never guessed at."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from curatorium.terms.denials import asserted_in, split_denial
from curatorium.terms.phrases import UNSPACED, words_of
from curatorium.terms.text import fold

LETTERS = ascii_uppercase
LONGEST_REPLY = 2000

_CUES = (
    "answer|answer is|answer would be|answer should be|option|option is|choice|choice is|letter|letter is"
    "|say|think|choose|pick|select|go with|it is|it's|respuesta|respuesta es|respuesta correcta es|opción"
    "|réponse|réponse est|resposta|resposta é|risposta|antwort|antwort ist|jawaban|jawabannya"
    "|jawabannya adalah|jawapan|jibu|jibu ni|cevap|ответ|الجواب|الإجابة|उत्तर|答案|答案是|答案为"
    "|选|选项|答え|答えは|正解|正解は|정답|정답은"
)
LEAD_IN_WORDS = frozenset(
    words_of(
        _CUES.replace("|", " ") + " the a an i my this that was believe probably correct right best final"
        " called la le les l el los las il der die das un une una ein eine bonne richtige это です 입니다 है"
    )
)
_JOINING = "or|and|o|ou|y|et|oder|und|или"
_NOT_IN_WORD, _WORD_ENDS = rf"(?<![^\W{UNSPACED}])", rf"(?![^\W{UNSPACED}])"
_SPACED_LETTER = re.compile(rf"[^\W{UNSPACED}]")
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
# Where the reply quoted an option, a private character stands for it.
_FIRST_MARK, _MARK = 0xE000, "[\ue000-\ue0ff]"
_LONE = re.compile(rf"{_NOT_IN_WORD}([^\W_]){_WORD_ENDS}")
# "D.C.", "A-line" and "B12" are words.
_LETTER = re.compile(rf"{_NOT_IN_WORD}(?<![^\W_][-'’.&])([a-z]){_WORD_ENDS}(?![-'’.&][^\W_])", re.I | re.U)
_ANNOUNCED = re.compile(rf"(?:^|{_NOT_IN_WORD}(?:{_CUES})|{_MARK})\W*$", re.IGNORECASE)
_CLOSED = re.compile(
    r"[ \t]*(?:$|[^\w\s]|\n)|です|입니다| (?:is (?:the )?(?:correct|right|best|answer)|है)", re.I
)
_JOINED = re.compile(rf" (?:{_JOINING}|is)\b")
_EXPLANATION = re.compile(r"(?<=\S)\s+(?:because|since|explanation:|reason:).*", re.IGNORECASE | re.DOTALL)
_TAGGED = re.compile(r"<answer>([^<>]*)</answer>", re.IGNORECASE)


def without_tags(reply: str) -> str:
    """Some models are trained to put their answer between tags."""
    return _TAGGED.sub(r"\1", reply)


def plain(reply: str) -> str:
    """Without Markdown, tags or full-width forms. Where an answer is tagged, the rest is its reasoning."""
    text = unicodedata.normalize("NFKC", ("\n".join(_TAGGED.findall(reply)) or reply)[:LONGEST_REPLY])
    return re.sub(rf"</?answer>|\\boxed|[*_`]|{_MARK}", "", text).strip()


def read_option(reply: str, options: Sequence[str], question: str = "", labels: str = "") -> int | None:
    """The position of the one option that the reply gives. See `chosen_options`."""
    chosen = chosen_options(reply, options, question, labels)
    return min(chosen) if len(chosen) == 1 else None


def chosen_options(reply: str, options: Sequence[str], question: str = "", labels: str = "") -> set[int]:
    """The positions of the options given, by letter, wording or both: several if it hedges, or none.

    Around the wording alone, the reply may have only words of the question and of a lead-in.
    `labels` are the options' own, if those are not A, B, C.
    """
    wordings = [plain(option).rstrip(".。") for option in options[: len(LETTERS)]]
    text = _lettered(_with_marks(plain(reply), wordings), labels)
    text = _EXPLANATION.sub("", text)
    denied = {ord(mark) - _FIRST_MARK for mark in re.findall(_MARK, "".join(split_denial(text)[1]))}
    text = asserted_in(text)
    marked = {wordings[ord(mark) - _FIRST_MARK].casefold() for mark in re.findall(_MARK, text)}
    quoted = {at for at, wording in enumerate(wordings) if wording.casefold() in marked}
    chosen, mentioned = _letters(text, len(wordings))
    # Options that are worded alike cannot contradict the letter of either.
    if chosen and mentioned == {chosen[0]} and marked <= {wordings[chosen[0]].casefold()}:
        return mentioned - denied
    words = set(words_of(_LETTER.sub(" ", text) if mentioned else text)) - LEAD_IN_WORDS
    if len(mentioned | quoted) > 1:
        return mentioned | quoted if words <= {*words_of(f"{question} {_JOINING}")} else set()
    return quoted if not mentioned and "?" not in text and words <= {*words_of(question)} else set()


def has_letter(reply: str, options: Sequence[str]) -> bool:
    return bool(_letters(_with_marks(plain(reply), options), len(options))[1])


def _with_marks(text: str, wordings: Sequence[str]) -> str:
    """The longest first, so that "Guinea" is not found in "Papua New Guinea"."""
    for at, wording in sorted(enumerate(wordings), key=lambda one: -len(one[1])):
        if not wording or _LETTER.fullmatch(wording):  # the prompt asked for a letter, so it is one
            continue
        sought, start = _bare(wording), 0
        while (start := _bare(text).find(sought, start)) >= 0:
            end = start + len(sought)
            if not (
                _runs_on(wording[0], text[start - 1 : start]) or _runs_on(wording[-1], text[end : end + 1])
            ):
                text = text[:start] + chr(_FIRST_MARK + at) + text[end:]
            start += 1
    return text


def _bare(text: str) -> str:
    """Without case or accents, and of the same length."""
    return text.lower() if text.isascii() else "".join(map(_bare_letter, text))


@lru_cache(maxsize=8192)
def _bare_letter(letter: str) -> str:
    return folded if len(folded := fold(letter)) == 1 else letter


def _runs_on(edge: str, beside: str) -> bool:
    return bool(_SPACED_LETTER.match(beside)) and not _UNSPACED_LETTER.match(edge)


def _lettered(text: str, labels: str) -> str:
    def letter(found: re.Match[str]) -> str:
        if (at := _bare(labels).find(_bare(found[0]))) < 0:
            return found[0]
        return LETTERS[at] if found[0].isupper() else LETTERS[at].lower()

    return _LONE.sub(letter, text) if labels else text


def _letters(text: str, count: int) -> tuple[list[int], set[int]]:
    """The letters that are given as the answer, and all that may stand for an option."""
    chosen, mentioned = [], set()
    for found in _LETTER.finditer(text):
        letter, before, after = found[1], text[: found.start()], text[found.end() :]
        at, is_closed = LETTERS.find(letter.upper()), _CLOSED.match(after)
        if not 0 <= at < count:
            continue
        # Before a word, "A" and any small letter may be an article or a preposition.
        is_letter = is_closed or (letter.isupper() and at > 0) or _JOINED.match(after)
        if at == 0 and re.match(f" {_MARK}", after):
            is_letter = None  # "It is a kimono"
        if is_letter:
            mentioned.add(at)
        is_in_doubt = after.lstrip(")] ").startswith("?")
        if is_letter and is_closed and _ANNOUNCED.search(before[-40:]) and not is_in_doubt:
            chosen.append(at)
    return chosen, mentioned
