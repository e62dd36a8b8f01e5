"""What a language model's reflection adds to the patterns, on model-written sets of three corrections."""

import argparse
import os
from functools import partial

import django

from curatorium.learning.lessons.style.induction import draw, observations_on
from curatorium.learning.lessons.style.reflection import reflect
from curatorium.learning.lessons.style.rules import Rule, apply_rules
from curatorium.learning.lessons.style.support import Example, State, state_of

# A field, its corrections, and a new value with what it should become.
SETS = {
    "One change": [
        (
            "culture",
            "Eskimo>Inuit|Eskimo, Alaska>Inuit, Alaska|Eskimo (Canada)>Inuit (Canada)",
            "Eskimo, Labrador>Inuit, Labrador",
        ),
        (
            "period",
            "500 B.C.>500 BCE|ca. 30 B.C.>ca. 30 BCE|2nd century B.C.>2nd century BCE",
            "44 B.C.>44 BCE",
        ),
        ("period", "circa 1650>ca. 1650|circa 1800>ca. 1820|circa 900>ca. 900", "circa 1066>ca. 1066"),
        (
            "origin",
            "Perse>Iran|Ispahan, Perse>Ispahan, Iran|Kachan, Perse>Kachan, Iran",
            "Chiraz, Perse>Chiraz, Iran",
        ),
    ],
    "Amid other changes": [
        (
            "title",
            "Old Eskimo mask>Inuit dance mask|Eskimo toy>Small Inuit doll|Eskimo blade>Inuit knife",
            "Eskimo boat>Inuit boat",
        ),
        (
            "title",
            "Navajo rug>Diné blanket|Red Navajo cloth>Diné textile|Navajo bangle>Diné bracelet",
            "Navajo belt>Diné belt",
        ),
        (
            "title",
            "Ashanti seat>Asante stool|Ashanti fabric>Asante kente|Gold Ashanti disc>Asante badge",
            "Ashanti drum>Asante drum",
        ),
        (
            "medium",
            "Painted china>Enamelled porcelain|china, gold>Gilt porcelain|Blue china>Glazed porcelain",
            "White china>White porcelain",
        ),
    ],
    "Corrections of fact": [
        ("origin", "Japan>Korea|Japan>Korea|Kyoto, Japan>Seoul, Korea", "Japan>Japan"),
        (
            "period",
            "18th century>17th century|late 18th century>late 17th century|18th century>17th century",
            "18th century>18th century",
        ),
        (
            "creator",
            "Claude Monet>Alfred Sisley|Claude Monet>Alfred Sisley|Claude Monet>Alfred Sisley",
            "Claude Monet>Claude Monet",
        ),
        ("culture", "Aztec>Maya|Aztec, Mexico>Maya, Mexico|Aztec>Maya", "Aztec>Aztec"),
    ],
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "curatorium.site.settings")
    django.setup()
    from curatorium.inference.proposals.models import JUDGE_MODEL
    from curatorium_workers.engines import open_engine
    from curatorium_workers.engines.base import EngineSpec
    from curatorium_workers.handlers.reflect import replies_of

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=JUDGE_MODEL)
    ask = partial(replies_of, open_engine(EngineSpec(parser.parse_args().model)))
    for name, sets in SETS.items():
        right = {"patterns": 0, "the model": 0}
        for field, corrections, probe in sets:
            pairs = (one.partition(">") for one in corrections.split("|"))
            examples = [Example(at, at, shown, settled) for at, (shown, _, settled) in enumerate(pairs)]
            value, _, wanted = probe.partition(">")
            found = {"patterns": draw(field, examples), "the model": reflect(field, examples, [], ask)}
            for way, rules in found.items():
                right[way] += apply_rules(rules, field, value)[0] == wanted
                drawn = "; ".join(described(one, field, examples) for one in rules)
                print(f"  {value}, by {way}: {drawn or 'none'}")
        print(
            f"{name}: " + ", ".join(f"{way} {count} of {len(sets)}" for way, count in right.items()),
            flush=True,
        )


def described(rule: Rule, field: str, examples: list[Example]) -> str:
    state = state_of(rule, observations_on(rule, field, examples))
    return f"{rule}{' (suggested)' * (state is State.SUGGESTED)}"


if __name__ == "__main__":
    main()
