"""One row of CVQA or MaRVL, in any of their published shapes, with the prompts that Pangea's authors use."""

import re
from dataclasses import dataclass, field
from typing import Any

from curatorium.catalog.vqa.turn_markup import IMAGE_TOKEN
from curatorium.catalog.vqa.wording import LETTERS
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.models import Benchmark
from curatorium.evaluation.benchmarks.replies import TRUTH, read_truth
from curatorium.terms.languages import language_code
from curatorium.terms.text import storable

SETTINGS = {"local": Message("In its own language"), "english": Message("In English")}
_CVQA = (
    "Question: {question} \n\n Options: {options} \n\n "
    "Answer with the option's letter from the given choices directly."
)
_MARVL_ENDING = ". Answer with the option directly."
_MARVL = "Does the content of the image support the given text? Text: {caption}\nOptions: (a) false (b) true"
PROMPTS: dict[str, dict[str, dict[str, Any]]] = {
    Benchmark.CVQA.value: {name: {"template": _CVQA, "max_tokens": 16} for name in SETTINGS},
    Benchmark.MARVL.value: {"local": {"template": _MARVL + _MARVL_ENDING, "max_tokens": 16}},
}
_SUBSET = re.compile(r"""[(\[]\s*(['"])(.+?)\1\s*,\s*(['"])(.+?)\3\s*[)\]]""")
_MARVL_LANGUAGE = re.compile(r"(?<![a-z])(id|sw|ta|tr|zh|en)(?![a-z])")
LONGEST_KEY = 200

Row = dict[str, Any]


@dataclass
class Entry:
    """A picture, with a question about it or else the country that it is from."""

    key: str
    pictures: list[Any]  # side by side; each is a file, its bytes, or the names by which it may be found
    place: str = ""
    benchmark: str = ""
    language: str = ""
    country: str = ""
    kind: str = ""
    wordings: dict[str, Any] = field(default_factory=dict)
    right: int = 0
    source: str = ""
    licence: str = ""


def benchmark_of(row: Any) -> str:
    """Empty for a row of neither."""
    keys = set(row) if isinstance(row, dict) else set()
    if keys >= {"Question", "Options"}:
        return Benchmark.CVQA.value
    if keys & {"caption", "hypothesis"} and keys & {"left_img", "left_img_id", "chapter"}:
        return Benchmark.MARVL.value
    return Benchmark.MARVL.value if "(a) false (b) true" in str(keys and row.get("conversations")) else ""


def entry_of(row: Row, benchmark: str, file_name: str) -> Entry:
    """Raises Refused, with the cause. Some copies of MaRVL give the language only in the file's name."""
    entry = _cvqa(row) if benchmark == Benchmark.CVQA else _marvl(row, file_name)
    if len(entry.key) > LONGEST_KEY:
        raise Refused(Message("Its id is longer than %(most)s characters.", most=LONGEST_KEY))
    entry.benchmark = benchmark
    return entry


def _text(row: Row, column: str, needed: bool = False) -> str:
    value = row.get(column)
    text = storable(str(value)) if isinstance(value, str | int | float) else ""
    if needed and not text.strip():
        raise Refused(Message("It has no %(column)s.", column=column))
    return text


def _picture(value: Any, *folders: str) -> Any:
    if isinstance(value, dict):
        value = value.get("bytes") or value.get("path")
    if isinstance(value, str) and value:
        return ["/".join([*folders[at:], value]) for at in range(len(folders) or 1)]
    return value if isinstance(value, bytes) else None


def _cvqa(row: Row) -> Entry:
    key, subset = _text(row, "ID", needed=True).strip(), row.get("Subset")
    if not (named := _SUBSET.fullmatch(storable(str(subset)).strip())):
        raise Refused(Message("Its Subset is not a language and a country, such as ('Tamil', 'India')."))
    language, country = (name.replace("_", " ").strip() for name in (named[2], named[4]))
    wordings = {"local": _lettered(row, "Question", "Options")}
    count, label = len(wordings["local"]["options"]), _text(row, "Label", needed=True).strip()
    if label not in map(str, range(count)):
        raise Refused(
            Message(
                "Its Label, “%(label)s”, is none of its options. Early releases hid the answers.",
                label=label[:20],
            )
        )
    if _text(row, "Translated Question").strip():
        wordings["english"] = _lettered(row, "Translated Question", "Translated Options")
        if len(wordings["english"]["options"]) != count:
            raise Refused(Message("It has not as many Translated Options as Options."))
    return Entry(
        key,
        [_picture(row.get("image"))],
        language=language_code(language) or language,
        country=country,
        kind=_text(row, "Category").strip(),
        wordings=wordings,
        right=int(label),
        source=_text(row, "Image Source").strip(),
        licence=_text(row, "License").strip(),
    )


def _lettered(row: Row, question: str, options: str) -> dict[str, Any]:
    given = row.get(options)
    if not (isinstance(given, list) and 2 <= len(given) <= 8):
        raise Refused(Message("Its %(column)s are not a list of 2 to 8 texts.", column=options))
    texts = [_text({"option": one}, "option") for one in given]
    if not all(map(str.strip, texts)):
        raise Refused(Message("One of its %(column)s is empty.", column=options))
    listed = "\n".join(f"{letter}. {text}" for letter, text in zip(LETTERS, texts, strict=False))
    return {
        "prompt": _CVQA.format(question=_text(row, question, needed=True), options=listed),
        "options": texts,
    }


def _marvl(row: Row, file_name: str) -> Entry:
    key = _text(row, "id", needed=True).strip()
    hinted = _MARVL_LANGUAGE.match(key) or _MARVL_LANGUAGE.search(file_name.lower())
    language = language_code(_text(row, "language")) or (hinted[1] if hinted else "")
    if "conversations" in row:
        asked, label = _turns(row["conversations"])
    else:
        caption = _text(row, "caption" if "caption" in row else "hypothesis", needed=True)
        asked, label = _MARVL.format(caption=caption.strip()), _text(row, "label", needed=True).strip()
    right = int(label) if label in ("0", "1") else read_truth(label)
    if right is None:
        raise Refused(Message("Its answer, “%(label)s”, is neither true nor false.", label=label[:20]))
    folders = (language, "images", _text(row, "concept"))
    joined = _picture(row.get("image") or row.get("horizontally_stacked_img"))
    return Entry(
        key if key.startswith(f"{language}-") or not language else f"{language}-{key}",
        [joined] if joined else [_picture(row.get(side), *folders) for side in ("left_img", "right_img")],
        language=language,
        kind=_text(row, "chapter").strip(),
        wordings={"local": {"prompt": asked + _MARVL_ENDING, "options": list(TRUTH)}},
        right=right,
    )


def _turns(conversation: Any) -> tuple[str, str]:
    turns = conversation if isinstance(conversation, list) else []
    texts = [_text(turn, "value") for turn in turns[:2] if isinstance(turn, dict)]
    if len(texts) < 2 or not all(texts):
        raise Refused(Message("Its conversations are not a question and an answer."))
    return texts[0].replace(IMAGE_TOKEN, "").strip(), texts[1]
