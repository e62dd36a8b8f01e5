"""Making a pair's text out of what a person typed."""

from typing import Any

from curatorium.catalog.vqa.checks import UNFILLED, right_option
from curatorium.catalog.vqa.identity import is_as_it_arrived, source_key
from curatorium.catalog.vqa.models import Kind, Pair
from curatorium.catalog.vqa.wording import LETTERS, Wording, split_label, split_options
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.judging.rules.choices import yes_or_no
from curatorium.terms.phrases import words_of
from curatorium.terms.text import storable

LONGEST_TEXT = 20_000
SENTENCE_WORDS = 3


def tidied(wording: Wording) -> Wording:
    def tidy(text: str) -> str:
        return storable(text).replace("\r\n", "\n").replace("\r", "\n").strip()

    options = [one for option in wording.options if (one := " ".join(tidy(option).split()))]
    labelled = [split_label(option) for option in options]
    if all(position == at and rest for at, (position, rest) in enumerate(labelled)):
        options = [rest for _, rest in labelled]
    turns = [(tidy(question), tidy(answer)) for question, answer in wording.turns]
    return Wording.of(tidy(wording.question), tidy(wording.answer), options, filter(any, turns))


def reconciled(kind: str, old: Wording, new: Wording) -> Wording:
    """With the parts that she left alone following those that she edited."""
    new = _options_in_step(kind, old, new)
    right = _right_text(old)
    if new.answer != old.answer or right not in new.options or new.prompt == old.prompt:
        return new
    if _right_text(new) == right and split_label(new.answer)[0] is None:
        return new
    if new.answer == right:  # an option such as "2" is no label
        return new
    relabelled = new._replace(answer=new.relabelled(new.options.index(right)))
    return relabelled if _right_text(relabelled) == right else new._replace(answer=right)


def _right_text(wording: Wording) -> str:
    right = right_option(wording.answer, wording.options)
    return "" if right is None else wording.options[right]


def _options_in_step(kind: str, old: Wording, new: Wording) -> Wording:
    """A question may list its own options. Whichever of the two was edited, the other follows."""
    stem, listed = split_options(new.question)
    lists_other_things = old.options and split_options(old.question)[1] and not old.lists_options
    if kind != Kind.CHOICE or not listed or listed == new.options or lists_other_things:
        return new
    if new.options == old.options or not new.options:
        return new._replace(options=listed) if listed != split_options(old.question)[1] else new
    if len(listed) != len(new.options):
        return new._replace(question=stem)
    question, rest = stem, new.question[len(stem) :]
    for was, now in zip(listed, new.options, strict=True):
        # The label comes first, and an option such as "A" or "1" must not be taken for it.
        at = rest.index(was, len(rest) - len(split_label(rest)[1]))
        question, rest = question + rest[:at] + now, rest[at + len(was) :]
    return new._replace(question=question + rest)


def merged(kind: str, seen: Wording, typed: Wording, now: Wording) -> Wording:
    """What she changed of the text that she saw, laid over the text as it now stands."""
    seen, typed, now = tidied(seen), tidied(typed), tidied(now)
    if seen == now:
        return typed

    def merge(seen: Any, typed: Any, now: Any) -> Any:
        return now if typed == seen else typed

    new = Wording(*map(merge, seen, typed, now))
    if len(seen.turns) == len(typed.turns) == len(now.turns):
        turns = (tuple(map(merge, *turn)) for turn in zip(seen.turns, typed.turns, now.turns, strict=True))
        new = Wording.of(*new[:3], turns)
    # Her letter stood for one of the options that she saw.
    meant = _right_text(reconciled(kind, seen, typed)) if typed.answer != seen.answer else ""
    return new._replace(answer=meant) if meant not in ("", _right_text(reconciled(kind, now, new))) else new


def _asserted(kind: str, wording: Wording) -> list[Any]:
    """What a pair holds to be so, whatever its punctuation, its letters or its word for yes."""

    def claim(question: str, answer: str, is_statement: bool) -> object:
        said = yes_or_no(answer)
        if not (is_statement or said):
            return words_of(answer)
        return words_of(question), said, words_of(answer) if _is_sentence(answer) or not said else []

    answer = _right_text(wording) or wording.answer
    first = claim(wording.stem, answer, kind == Kind.TRUE_FALSE)
    return [first, *(claim(*turn, is_statement=False) for turn in wording.turns)]


def changes_fact(kind: str, old: Wording, new: Wording) -> bool:
    if kind == Kind.CHOICE and not _right_text(old) and words_of(old.answer) == words_of(new.answer):
        old = new._replace(turns=old.turns)  # it only gains the option that it named all along
    return _asserted(kind, old) != _asserted(kind, new)


def _is_sentence(answer: str) -> bool:
    return len(words_of(answer)) >= SENTENCE_WORDS


def check_edit(kind: str, old: Wording, new: Wording) -> None:
    right, named = _right_text(old), _right_text(new)
    if new.answer == old.answer and right and right not in new.options:
        is_respelt = len(new.options) == len(old.options) and named not in old.options
        if not is_respelt:
            raise Refused(
                Message(
                    "The right option, “%(right)s”, is gone. Put it back, or answer with another’s text.",
                    right=right,
                )
            )
    check(kind, new)


def check(kind: str, wording: Wording) -> None:
    texts = [wording.question, wording.answer, *(text for turn in wording.turns for text in turn)]
    if not all(texts):
        raise Refused(Message("Every question needs its answer, and every answer its question."))
    if max(map(len, [*texts, *wording.options])) > LONGEST_TEXT:
        raise Refused(
            Message(
                "A question, an answer or an option can have at most %(most)s characters.", most=LONGEST_TEXT
            )
        )
    if kind == Kind.OPEN and wording.options:
        raise Refused(
            Message("An open-ended pair has no options. Make it multiple choice, or leave them out.")
        )
    if fault := _fault(kind, wording):
        raise Refused(fault)


def fault_of(pair: Pair) -> str:
    """Why it cannot be approved as it stands. Empty if it can."""
    if pair.kind == Kind.TRUE_FALSE and pair.stages and is_as_it_arrived(pair):
        return _fault(Kind.OPEN, pair.wording)  # its template's word for true may be in any language
    return _fault(pair.kind, pair.wording, source_key(pair))


def _fault(kind: str, wording: Wording, key: str = "") -> str:
    """The source's key speaks for an answer that is a sentence, in which a word may be inflected."""
    question, answer, options, turns = wording
    if slot := UNFILLED.search(
        "\n".join([question, answer, *options, *(text for turn in turns for text in turn)])
    ):
        return Message(
            "“%(gap)s” is a gap in a template that was never filled. Replace it with the words.", gap=slot[0]
        )
    stand_in = key if _is_sentence(answer) and split_label(answer)[0] is None else ""
    if kind == Kind.TRUE_FALSE:
        said = yes_or_no(answer) or yes_or_no(stand_in)
        if len(said) != 1 and not (len(options) == 2 and _right_text(wording)):
            return Message(
                "The answer must start with true or false, or yes or no, in its language or in English."
            )
    if kind != Kind.CHOICE:
        return ""
    if not 2 <= len(options) <= len(LETTERS):
        return Message("A multiple-choice pair needs 2 to %(most)s options.", most=len(LETTERS))
    if not (right := _right_text(wording) or (stand_in and _right_text(wording._replace(answer=stand_in)))):
        return Message("The answer names none of the options. Give the right one’s letter, or its text.")
    if key and right_option(key, options) is None:
        return Message(
            "The source gives “%(key)s” as the right option, and it is missing. Edit the pair.", key=key
        )
    if [option.casefold() for option in options].count(right.casefold()) > 1:
        return Message("The right option, “%(right)s”, is there twice.", right=right)
    return ""
