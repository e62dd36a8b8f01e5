"""Making a pair's text out of what a person typed."""

from curatorium.core.errors import Refused
from curatorium.terms.text import storable
from curatorium.vqa.checks import right_option
from curatorium.vqa.models import Kind
from curatorium.vqa.wording import LETTERS, Wording, split_label, split_options

LONGEST_TEXT = 20_000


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
    """A question may list its own options. Whichever of the two was edited, the other follows."""
    stem, listed = split_options(new.question)
    if kind != Kind.CHOICE or not listed or listed == new.options:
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


def check(kind: str, wording: Wording) -> None:
    texts = [wording.question, wording.answer, *(text for turn in wording.turns for text in turn)]
    if not all(texts):
        raise Refused("Every question needs its answer, and every answer its question.")
    if max(map(len, [*texts, *wording.options])) > LONGEST_TEXT:
        raise Refused(f"A question, an answer or an option can have at most {LONGEST_TEXT:,} characters.")
    if kind == Kind.OPEN and wording.options:
        raise Refused("An open-ended pair has no options. Make it multiple choice, or leave them out.")
    if len(wording.options) > len(LETTERS) or (kind == Kind.CHOICE and len(wording.options) < 2):
        raise Refused(f"A multiple-choice pair needs 2 to {len(LETTERS)} options.")
    if kind == Kind.CHOICE and right_option(wording.answer, wording.options) is None:
        raise Refused("The answer names none of the options. Give the right one’s letter, or its text.")
