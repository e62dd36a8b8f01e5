"""Reading which option a reply chooses. One that does not plainly choose one is never guessed at."""

import re
import unicodedata
from collections.abc import Sequence

from curatorium.judging.rules.choices import yes_or_no
from curatorium.judging.rules.wording import stock_phrase
from curatorium.proposals.answers import cannot_tell
from curatorium.terms.phrases import UNSPACED, words_of
from curatorium.vqa.wording import LETTERS

LONGEST_REPLY = 2000
TRUTH = ("false", "true")  # MaRVL's options, in its order

_CUES = (
    "answer|answer is|answer would be|answer should be|option|option is|choice|choice is|letter|letter is"
    "|say|choose|pick|select|go with|it is|it's|respuesta|respuesta es|respuesta correcta es|opción|réponse"
    "|réponse est|resposta|resposta é|risposta|antwort|antwort ist|jawaban|jawabannya|jawabannya adalah"
    "|jawapan|jibu|jibu ni|cevap|ответ|الجواب|الإجابة|उत्तर|答案|答案是|答案为"
    "|选|选项|答え|答えは|正解は|정답|정답은"
)
_FILLER = frozenset(
    words_of(
        _CUES.replace("|", " ") + " the a an i my this that think believe correct right best final called"
    )
)
_DENIAL = re.compile(
    r"\b(?:not|neither|nor|never|except|unlike|wrong|incorrect|cannot|\w+n['’]t|no es|pas|не|нет|ليست?|नहीं"
    r"|bukan|si[oy]o?|değil)\b|不是|并非",
    re.IGNORECASE,
)
_NOT_IN_WORD, _WORD_ENDS = rf"(?<![^\W{UNSPACED}])", rf"(?![^\W{UNSPACED}])"
_OPTION = "\ue000"  # stands where the reply quoted an option
# "D.C.", "A-line" and "B12" are words.
_LETTER = re.compile(rf"{_NOT_IN_WORD}(?<![^\W_][-'’.&])([a-z]){_WORD_ENDS}(?![-'’.&][^\W_])", re.I | re.U)
_ANNOUNCED = re.compile(rf"(?:^|{_NOT_IN_WORD}(?:{_CUES})|{_OPTION})\W*$", re.IGNORECASE)
_CLOSED = re.compile(
    r"[ \t]*(?:$|[^\w\s]|\n)|です|입니다| (?:is (?:the )?(?:correct|right|best|answer)|because|since|है)",
    re.I,
)
_LABELLED = re.compile(r":|(?<=\b[abAB])[.)]")
_JOINED = re.compile(r" (?:or|and|is|o|ou|y|et|oder|или)\b")


def plain(reply: str) -> str:
    """Without Markdown, tags or full-width forms."""
    text = unicodedata.normalize("NFKC", reply[:LONGEST_REPLY])
    return re.sub(rf"</?answer>|\\boxed|[*_`{_OPTION}]", "", text).strip()


def denies(text: str) -> bool:
    return bool(_DENIAL.search(text))


def abstains(reply: str) -> bool:
    text = plain(reply)
    return cannot_tell(text) or stock_phrase(text) == "unknown"


def read_option(reply: str, options: Sequence[str], question: str = "") -> int | None:
    """The position of the one option that the reply gives, by its letter, its wording or both.

    Around the wording alone, the reply may have only words of the question and of a lead-in.
    """
    text, quoted = _without_options(plain(reply), options)
    chosen, mentioned = _letters(text, len(options))
    if chosen:
        [first, *_] = chosen
        # Options that are worded alike cannot contradict the letter of either.
        others = {at for at in quoted if plain(options[at]).casefold() != plain(options[first]).casefold()}
        return first if mentioned == {first} and not others else None
    if mentioned or len(quoted) != 1 or "?" in text or denies(text):
        return None
    return quoted.pop() if set(words_of(text)) <= _FILLER.union(words_of(question)) else None


def _without_options(text: str, options: Sequence[str]) -> tuple[str, set[int]]:
    """The longest first, so that "Guinea" is not found in "Papua New Guinea"."""
    wordings = [plain(option).rstrip(".。") for option in options]
    quoted = set()
    for wording in sorted(set(wordings), key=lambda one: (-len(one), one)):
        if not wording or _LETTER.fullmatch(wording):  # the prompt asked for a letter, so it is one
            continue
        before, after = (re.match(f"[{UNSPACED}]", edge) for edge in (wording[0], wording[-1]))
        pattern = _NOT_IN_WORD * (not before) + re.escape(wording) + _WORD_ENDS * (not after)
        text, found = re.subn(pattern, _OPTION, text, flags=re.IGNORECASE)
        if found:
            quoted |= {at for at, one in enumerate(wordings) if one.casefold() == wording.casefold()}
    return text, quoted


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
        if at == 0 and after.startswith(f" {_OPTION}"):
            is_letter = None  # "It is a kimono"
        if is_letter:
            mentioned.add(at)
        is_in_doubt = denies(before) or after.lstrip(")] ").startswith("?")
        if is_letter and is_closed and _ANNOUNCED.search(before[-40:]) and not is_in_doubt:
            chosen.append(at)
    return chosen, mentioned


def read_truth(reply: str) -> int | None:
    """The position in TRUTH. Yes and no count too, in many languages."""
    text = plain(reply)
    label, rest = _LABELLED.split(text, maxsplit=1) if _LABELLED.search(text) else ("", text)
    said = yes_or_no(rest if set(words_of(label)) <= _FILLER | {"b"} else text)
    meant = {int(one == "yes") for one in said}
    if (option := read_option(text, TRUTH, "statement text hypothesis")) is not None:
        return option if meant <= {option} else None
    is_lettered = _letters(_without_options(text, TRUTH)[0], len(TRUTH))[1]
    return meant.pop() if len(meant) == 1 and not is_lettered and not abstains(text) else None
