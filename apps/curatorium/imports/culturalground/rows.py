"""Turning a record of any published form into a pair. The usual form takes the shortest path."""

import ast
import re
from contextlib import suppress
from typing import Any, NamedTuple

from curatorium.catalog.vqa.checks import faults_of, options_offered
from curatorium.catalog.vqa.identity import identify
from curatorium.catalog.vqa.turn_markup import IMAGE_TOKEN, SURROUNDING, USUAL_OPENING, unwrap
from curatorium.catalog.vqa.wording import Wording, split_label, split_options
from curatorium.core.translation import Message, plural
from curatorium.imports.culturalground.names import country_named, read_path
from curatorium.terms.languages import UNDETERMINED, language_code
from curatorium.terms.text import storable

LONGEST_NAME = 500
MOST_OPTIONS = 26
_ID = re.compile(r"(Q\d{1,18})(?![^\W_])(?:_(P\d{1,9})(?![^\W_]))?")
_PROPERTY = re.compile(r"P\d{1,9}")
_SPEAKERS = {"human": "human", "user": "human", "gpt": "gpt", "assistant": "gpt", "system": "system"}
_NOTHING = (None, "", "None", "none", "null")
_KINDS = {
    **dict.fromkeys(("mcq", "mc", "multiplechoice"), "mcq"),
    **dict.fromkeys(("tf", "truefalse", "trueorfalse", "boolean"), "tf"),
}
_PLAIN_KEYS = frozenset({"id", "image", "language", "conversations"})
_KEPT = ("question_type", "correct_answer", "options", "label", "original_question", "original_answer")


class Unfit(Exception):
    """Why a record fits none of the forms."""


class PairRow(NamedTuple):
    entity: str
    country: str
    language: str
    kind: str
    property: str
    image_name: str
    image_path: str  # as written
    wording: Wording
    asked: int
    digest: int
    flags: int
    published: dict[str, Any] | None


def is_pair(node: Any) -> bool:
    """Whether a record is meant as a pair, sound or not."""
    if not isinstance(node, dict):
        return False
    if isinstance(node.get("conversations"), list) or node.keys() & {
        "reformulated_question",
        "original_question",
    }:
        return True
    if _messages(node):
        return True
    return "question" in node and bool(node.keys() & {"answer", "correct_answer"}) and "language" in node


def read_row(node: Any, file_country: str = "") -> PairRow:
    if type(node) is not dict:
        raise Unfit(Message("It is not a JSON object."))
    published: dict[str, Any] = {}
    is_plain = node.keys() <= _PLAIN_KEYS
    path = _image_path(node)
    if not is_plain and "conversations" not in node and (messages := _messages(node)):
        node = node | {"conversations": list(map(_as_turn, messages))}
    name, country, entity = read_path(path) if path else ("", "", "")
    texts = _conversation(node["conversations"], path, published) if "conversations" in node else _loose(node)
    entity, property = _subject(node, entity or name, is_plain, published)
    written = node.get("language")
    language = language_code(written) if type(written) is str else None
    if language != written or language is None:
        language = _other_language(written, language, published)
    turns = tuple(zip(texts[2::2], texts[3::2], strict=True)) if len(texts) > 2 else ()
    options: tuple[str, ...] = ()
    kind, key, label = "open", "", ""
    if not is_plain:
        published.update({kept: node[kept] for kept in _KEPT if node.get(kept) is not None})
        kind, options = _kind_and_options(node, texts[0])
        if options and "conversations" in node and "options" in published:
            published["options_apart"] = True
        key, label = _key(node), node["label"] if not property and type(node.get("label")) is str else ""
        country = country or country_named(str(node.get("country") or "")[:100])
    wording = Wording(texts[0], texts[1], options, turns)
    asked, digest = identify(language, name, wording)
    if kind == "open" and (options := options_offered(texts[0], texts[1])):
        kind, wording = "mcq", wording._replace(options=options)
    flags = faults_of(language, kind, wording, key, label)
    country = country or file_country
    return PairRow(
        entity,
        country,
        language,
        kind,
        property,
        name,
        path,
        wording,
        asked,
        digest,
        flags,
        published or None,
    )


def _messages(node: dict[str, Any]) -> list[Any]:
    """A chat as TRL and LLaMA-Factory keep it: whole, or as a prompt and its completion."""
    parts = [node["messages"]] if "messages" in node else [node.get("prompt"), node.get("completion")]
    messages = [one for part in parts if isinstance(part, list) for one in part]
    return messages if any(isinstance(one, dict) and "role" in one for one in messages) else []


def _as_turn(message: Any) -> dict[str, Any]:
    try:
        content = message["content"]
        if isinstance(content, list):
            content = "\n".join(IMAGE_TOKEN if "image" in one["type"] else one["text"] for one in content)
        return {"from": message["role"], "value": content}
    except (KeyError, TypeError) as error:
        raise Unfit(
            Message("Each of its messages needs a `role`, and `content` of text and images.")
        ) from error


def _image_path(node: dict[str, Any]) -> str:
    path = node.get("image")
    if type(path) is not str or path in _NOTHING:
        path = node.get("media") or node.get("images") if path in _NOTHING else path
        # A conversation may name its one image again for a later turn.
        if isinstance(path, list) and any(one != path[0] for one in path):
            raise Unfit(
                plural(
                    "It has %(count)s image, and a pair has one.",
                    "It has %(count)s images, and a pair has one.",
                    len(path),
                )
            )
        path = next(iter(path), None) if isinstance(path, list) else path
        path = path.get("path") or path if isinstance(path, dict) else path
        if path in _NOTHING:
            return ""
        if not isinstance(path, str):
            raise Unfit(Message("Its image is not a path."))
    if len(path) > LONGEST_NAME:
        raise Unfit(Message("Its image’s path is longer than %(most)s characters.", most=LONGEST_NAME))
    return path


def _subject(
    node: dict[str, Any], fallback: str, is_plain: bool, published: dict[str, Any]
) -> tuple[str, str]:
    """The entity and the property. Outside CulturalGround, the image stands for the entity."""
    given = node.get("id")
    found = _ID.match(given) if type(given) is str else None
    entity, property = (found[1], found[2] or "") if found else (fallback, "")
    if not is_plain:
        stated = node.get("property_id")
        property = stated if type(stated) is str and _PROPERTY.fullmatch(stated) else property
        if isinstance(own := node.get("external_id"), str) and own.strip():
            entity = own
    if not entity and type(given) in (str, int):
        entity = str(given).strip()
    if not entity:
        raise Unfit(Message("It has neither an id nor an image, so nothing says what it is about."))
    if len(entity) > LONGEST_NAME:
        raise Unfit(Message("Its id is longer than %(most)s characters.", most=LONGEST_NAME))
    if given != f"{entity}_{property or None}" and type(given) in (str, int):
        published["id"] = given
    return entity, property


def _other_language(written: Any, language: str | None, published: dict[str, Any]) -> str:
    if written in _NOTHING:
        return UNDETERMINED
    if language is None:
        raise Unfit(
            Message("Its language, “%(written)s”, is not a language code.", written=str(written)[:40])
        )
    published["language"] = written
    return language


def _conversation(turns: Any, has_image: object, published: dict[str, Any]) -> list[str]:
    try:
        first, second = turns
        question, answer = first["value"][len(USUAL_OPENING) :], second["value"]
        if (
            first["from"] == "human"
            and second["from"] == "gpt"
            and has_image
            and first["value"].startswith(USUAL_OPENING)
            and SURROUNDING.isdisjoint(question[0] + question[-1] + answer[0] + answer[-1])
            and type(answer) is str
        ):
            return [question, answer]
    except (LookupError, TypeError, ValueError, AttributeError):
        pass  # not the usual form
    return _any_conversation(turns, has_image, published)


def _any_conversation(turns: Any, has_image: object, published: dict[str, Any]) -> list[str]:
    try:
        speakers, values = [turn["from"] for turn in turns], [turn["value"] for turn in turns]
        if speakers != ["human", "gpt"]:
            values = _in_turn([_SPEAKERS[speaker.lower()] for speaker in speakers], values, published)
    except (KeyError, TypeError, AttributeError) as error:
        raise Unfit(
            Message("Its conversations are not a list of turns with `from` (human or gpt) and `value`.")
        ) from error
    texts: list[str] = []
    around, usual = [], True
    for value in values:
        if type(value) is not str:
            raise Unfit(Message("A turn’s value is not text."))
        before, text, after = unwrap(value)
        if not text:
            raise Unfit(
                Message("Its answer is empty.") if len(texts) % 2 else Message("Its question is empty.")
            )
        if after or before != (USUAL_OPENING if has_image and not texts else ""):
            usual = False
        texts.append(text)
        around.append((before, after))
    if not usual:
        published["around"] = around
    return texts


def _in_turn(speakers: list[str], values: list[Any], published: dict[str, Any]) -> list[Any]:
    """A turn before the first question is set aside, as trainers drop it or fail on it."""
    if speakers[:1] in (["gpt"], ["system"]):
        published["preamble"], speakers, values = values[0], speakers[1:], values[1:]
    if not speakers or speakers != ["human", "gpt"] * (len(speakers) // 2):
        raise Unfit(Message("Its conversation is not questions from human, each with an answer from gpt."))
    return values


def _loose(node: dict[str, Any]) -> list[str]:
    """The forms that keep a question and its answer under keys of their own."""
    for stage in ("reformulated_", "", "original_"):
        question, answer = node.get(f"{stage}question"), node.get(f"{stage}answer")
        if not stage and answer in (None, ""):
            answer = _key(node)
        if isinstance(question, str) and question not in _NOTHING and type(answer) in (str, int, float, bool):
            texts = [unwrap(question)[1], unwrap(str(answer))[1]]
            if all(texts):
                return texts
    if is_pair(node):
        raise Unfit(Message("Its question or its answer is empty."))
    keys = ", ".join(key[:40] for key in list(node)[:12]) or Message("none")
    raise Unfit(
        Message(
            "It has neither conversations nor a question with an answer. Its keys are: %(keys)s.", keys=keys
        )
    )


def _key(node: dict[str, Any]) -> str:
    key, options = node.get("correct_answer"), node.get("options")
    if type(key) is int and isinstance(options, list) and 0 <= key < len(options) and key not in options:
        return "" if node.get("conversations") or node.get("answer") else str(options[key])
    return str(key) if type(key) in (str, int, float, bool) else ""


def _kind_and_options(node: dict[str, Any], question: str) -> tuple[str, tuple[str, ...]]:
    stated = node.get("question_type")
    kind = _KINDS.get("".join(filter(str.isalpha, stated)).lower()) if type(stated) is str else None
    options = _options(node.get("options"))
    if kind == "tf":
        return kind, options
    if kind or "correct_answer" in node:
        options = options or split_options(question)[1]
    if kind or options:
        return "mcq", options
    return "tf" if _key(node).lower() in ("true", "false", "yes", "no") else "open", ()


def _options(given: Any) -> tuple[str, ...]:
    """From a list, a mapping of letters, or a text that holds either or is a lettered list."""
    if not given or given in _NOTHING:
        return ()
    if isinstance(given, str):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            given = ast.literal_eval(given) if given[0] in "[{" and len(given) < 10_000 else given
    if isinstance(given, str):
        given = split_options(given)[1] or re.split(
            r"\n|\|" if re.search(r"\n|\|", given) else "[;,/]", given
        )
    given = list(given.values()) if isinstance(given, dict) else given
    if not isinstance(given, list | tuple) or not all(type(one) in (str, int, float, bool) for one in given):
        raise Unfit(Message("Its options are not a list of texts."))
    if len(given) > MOST_OPTIONS:
        raise Unfit(Message("It has more than %(most)s options.", most=MOST_OPTIONS))
    texts = [" ".join(storable(str(one)).split()) for one in given]
    labelled = [split_label(text) for text in texts]
    if all(position == at and rest for at, (position, rest) in enumerate(labelled)):
        texts = [rest for _, rest in labelled]
    return tuple(texts)
