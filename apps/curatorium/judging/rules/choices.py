"""Answers from a closed set: a lettered option, true or false, a number."""

import re

from curatorium.judging.cases import Label
from curatorium.judging.rules.findings import Finding, quoted
from curatorium.judging.rules.guards import alternatives
from curatorium.judging.rules.phrasing import same_words
from curatorium.judging.rules.wording import NUMBERS, YES_OR_NO, weighty_words
from curatorium.terms.phrases import ascii_digits, words_of
from curatorium.terms.text import fold

_ALPHABETS = ("abcdefgh", "абвгде", "ابجده")
_LETTER = f"[{''.join(_ALPHABETS)}]"
_OPTION = re.compile(rf"(?:^|(?<=[\s?:]))\(?({_LETTER})[.):]\s*")
_LEAD_IN = re.compile(
    r"^(?:(?:i think|i choose|the|my|correct|right|best|final|answer|option|choice|letter|it's|it|is"
    r"|la|le|die|reponse|respuesta|resposta|risposta|antwort|correcta|bonne|richtige|est|es|ist"
    r"|ответ|الاجابة)\b|答案|答え|正解|是|は|选|정답은?|[\s:*\"'])+"
)
_CHOSEN = re.compile(
    rf"[(\[]?({_LETTER})(?:\W*$|\s*[.):\]*-]+\s*(.*)| is (?:the )?(?:correct|right|answer).*|です.?|입니다.?)"
)
_SEVERAL = re.compile(
    rf"\(?{_LETTER}\)?(?:(?:[\s,/&.]|\b(?:or|and|ou|oder|o|y|et|und)\b)+\(?{_LETTER}\b\)?)+\W*"
)
_PAUSE = re.compile(r"[,.;:!。、،।–—](?! ?\d)| - ")  # "No. 5" denies nothing
_SCALING = {"more", "less", "fewer", "over", "under", "least", "most", "hundred", "thousand", "million", "万"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def judge_choice(proposal: str, wording: str, question: str) -> Finding | None:
    options = _options(question)
    expected = _letters(wording, options)
    if len(expected) != 1:
        return None
    chosen = _letters(proposal, options)
    if not chosen:
        return None
    right = "".join(expected).upper()
    if chosen == expected:
        return Finding(Label.CORRECT, f"It chooses the right option, {right}.", wording)
    listed = " and ".join(sorted(chosen)).upper()
    return Finding(Label.INCORRECT, f"It chooses {listed}, but the right option is {right}.", wording)


def _options(question: str) -> dict[str, str]:
    """The lettered options in a question. Their letters must run from the first of an alphabet."""
    text = fold(question)
    for alphabet in _ALPHABETS:
        marks: list[re.Match[str]] = []
        for found in _OPTION.finditer(text):
            if found[1] == alphabet[0] and len(marks) < 2:
                marks = [found]
            elif found[1] == alphabet[len(marks) : len(marks) + 1]:
                marks.append(found)
        if len(marks) > 1:
            ends = [mark.start() for mark in marks[1:]] + [len(text)]
            return {mark[1]: text[mark.end() : end] for mark, end in zip(marks, ends, strict=True)}
    return {}


def _letters(answer: str, options: dict[str, str]) -> set[str]:
    """Every option that the answer points to, by letter or by wording."""
    text = _LEAD_IN.sub("", fold(answer))
    if worded := _worded(answer, options):
        return worded
    if _SEVERAL.fullmatch(text):
        return set(re.findall(rf"\b{_LETTER}\b", text))
    if chosen := _CHOSEN.fullmatch(text):
        rest = chosen[2] or ""
        # Without options, "A. Dürer" is a name.
        if options or not rest or not text.startswith(f"{chosen[1]}."):
            further = {found[1] for found in _OPTION.finditer(rest)} | set(
                re.findall(rf"\bor ({_LETTER})\W*$", rest)
            )
            return {chosen[1]} | further.intersection(options or further) | _worded(rest, options)
    return set()


def _worded(answer: str, options: dict[str, str]) -> set[str]:
    for offered in ([answer], alternatives(answer)):
        wordings = [weighty_words(one) for one in offered]
        exact = {letter for letter, option in options.items() if weighty_words(option) in wordings}
        close = {
            letter
            for letter, option in options.items()
            for one in wordings
            if same_words(one, weighty_words(option))
        }
        if close:
            return exact or close
    return set()


def yes_or_no(text: str) -> set[str]:
    """What the text says of a statement: nothing, one of "yes" and "no", or both."""
    clauses = [words_of(clause) for clause in _PAUSE.split(fold(text))]
    said = [
        YES_OR_NO.get(words) or YES_OR_NO.get(weighty_words(" ".join(words))) for words in clauses if words
    ]
    if said and said[0]:
        return {one for one in said if one}
    pieces = [meaning for _, meaning in YES_OR_NO.scan(words_of(text))]
    both = {meaning for meaning in pieces if meaning}
    return both if len(both) == 2 and len(pieces) <= 4 else set()


def judge_yes_or_no(proposal: str, wording: str) -> Finding | None:
    expected, given = yes_or_no(wording), yes_or_no(proposal)
    if len(expected) != 1 or not given:
        return None
    if given == expected:
        return Finding(Label.CORRECT, f"It answers as the reference does: {quoted(wording)}.", wording)
    fault = "It answers both yes and no" if len(given) > 1 else "It gives the opposite answer"
    return Finding(Label.INCORRECT, f"{fault}; the reference is {quoted(wording)}.", wording)


def _quantities(text: str) -> tuple[list[str], list[str]]:
    """The numbers in a text, in figures, and its other words."""
    plain = ascii_digits(fold(text))
    numbers = [re.sub(r"[.,](?=\d{3}\b)", "", found).replace(",", ".") for found in _NUMBER.findall(plain)]
    pieces = list(NUMBERS.scan(weighty_words(_NUMBER.sub(" ", plain))))
    return numbers + [value for _, value in pieces if value], [
        piece[0] for piece, value in pieces if not value
    ]


def judge_number(proposal: str, wording: str, echoed: set[str]) -> Finding | None:
    """For references that are a number. Another unit, or a long sentence, is left to the model."""
    (expected, their_words), (given, our_words) = _quantities(wording), _quantities(proposal)
    units = set(their_words) - echoed
    others = set(our_words) - echoed - units - {"there", "or"}
    if len(expected) != 1 or not given or len(units) > 1:
        return None
    in_figures = len(_NUMBER.findall(proposal)) == len(given)
    if len(given) > 1 and not in_figures and len(alternatives(proposal)) == 1:
        return None  # one number in several words: "二十"
    if others and (units or not in_figures or len(given) > 1 or len(others) > 3 or others & _SCALING):
        return None
    if set(given) == set(expected):
        return Finding(Label.CORRECT, f"It gives the same number as {quoted(wording)}.", wording)
    return Finding(
        Label.INCORRECT,
        f"It gives {' and '.join(given[:5])}, but the reference is {quoted(wording)}.",
        wording,
    )
