"""Label Studio's JSON and JSON-MIN exports. A task is a pair, and its annotations are reviews of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from curatorium.catalog.vqa.outside_reviews import OutsideReview
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined, plural
from curatorium.imports.culturalground.names import ENTITY, UPLOAD_PREFIX
from curatorium.imports.culturalground.rows import PairRow, Unfit, is_pair, read_row
from curatorium.imports.culturalground.streams import RECORDS_SNIFFED, Stream

Parts = Mapping[str, list[str]]  # what --map gives
RESULT_PARTS = ("question", "answer", "verdict", "note")
PARTS = (*RESULT_PARTS, "image", "language", "accept", "reject")
# These lists of names and words are model-written.
_DATA_KEYS = {
    "question": ("question", "q", "q1", "query", "prompt", "instruction"),
    "answer": ("answer", "a", "original_answer", "model_answer", "response", "output"),
    "image": ("image", "img", "image_url", "image_path"),
    "language": ("language", "lang"),
}
_ALWAYS_DATA = {"id", "conversations", "messages", "images", "reformulated_question", "reformulated_answer"}
_ALSO_DATA = {"country", "options", "question_type", "property_id", "external_id", "media"}
_OF_AN_ANNOTATION = {"annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_ACCEPT, _REJECT, _WRONG = "accept", "reject", "wrong"  # what is wrong is rejected, unless it is corrected
_VERDICTS = {
    **dict.fromkeys(("accept", "accepted", "approve", "approved", "correct", "keep", "ok"), _ACCEPT),
    **dict.fromkeys(("reject", "rejected", "discard", "delete", "remove"), _REJECT),
    **dict.fromkeys(("incorrect", "wrong"), _WRONG),
}
# These could answer anything, such as "Is it offensive?", so they count only in a verdict that is mapped.
_VAGUE_VERDICTS = {
    **dict.fromkeys(("yes", "true", "good", "right", "valid"), _ACCEPT),
    **dict.fromkeys(("no", "false", "bad", "invalid"), _WRONG),
}
_NOTE = re.compile("comment|note|reason|remark|feedback", re.IGNORECASE)
_CHOICE = re.compile("choice|verdict|quality|status|decision|rating|category|difficulty", re.IGNORECASE)
_ANSWER = re.compile("answer|correct|fix|edit|revis|rewrit", re.IGNORECASE)
_VALUES_SURVEYED = 1000


class Result(NamedTuple):
    kind: str  # textarea, choices or another of Label Studio's. JSON-MIN does not say, and has "".
    texts: list[str]


class Annotation(NamedTuple):
    id: Any
    by: Any
    data: dict[str, Any]  # in JSON-MIN, a result takes the place of data that has its name
    results: dict[str, Result]


class TaskRow(PairRow):
    place = ""
    reviews: tuple[OutsideReview, ...] = ()
    unread = ""  # why its annotations are left out


def _is_flat(node: Any) -> bool:
    return isinstance(node, dict) and "annotation_id" in node and "annotator" in node


def _data_of(node: Any) -> dict[str, Any] | None:
    if _is_flat(node):
        return {key: value for key, value in node.items() if key not in _OF_AN_ANNOTATION}
    is_whole = isinstance(node, dict) and isinstance(node.get("annotations", node.get("completions")), list)
    return node["data"] if is_whole and isinstance(node.get("data"), dict) else None


def _key_for(part: str, data: Iterable[str], parts: Parts) -> str | None:
    keys = {key.casefold(): key for key in data}
    names = (*parts.get(part, ()), *_DATA_KEYS[part])
    return next((keys[name.casefold()] for name in names if name.casefold() in keys), None)


def is_task(node: Any, parts: Parts) -> bool:
    """One that asks a question. Other tasks are catalogue records."""
    data = _data_of(node)
    return data is not None and bool(is_pair(data) or _key_for("question", data, parts))


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text for one in values if type(one) in (str, int, float) and (text := str(one).strip())]


def _flat_result(value: Any) -> Result:
    if isinstance(value, dict):
        kind = "textarea" if "text" in value else "choices" if "choices" in value else "other"
        return Result(kind, _texts(value.get("text", value.get("choices"))))
    return Result("", _texts(value)) if isinstance(value, str) else Result("other", [])


def _results(given: Any) -> dict[str, Result]:
    found: dict[str, Result] = {}
    for one in given if isinstance(given, list) else ():
        if isinstance(one, dict) and isinstance(value := one.get("value"), dict):
            kind = str(one.get("type")).lower()
            texts = _texts(value.get("text" if kind == "textarea" else "choices"))
            found.setdefault(str(one.get("from_name")), Result(kind, [])).texts.extend(texts)
    return found


def _image_path(written: str) -> str:
    """The file's own path, out of the address at which Label Studio served it."""
    if local := re.search(r"/data/local-files/?\?d=([^&]*)", written):
        return unquote(local[1])
    if upload := re.search(r"/data/upload/(?:\d+/)?([^/?]+)", written):
        own = UPLOAD_PREFIX.sub("", name := unquote(upload[1]))
        return own if ENTITY.match(own) else name  # the prefix keeps two files called 1.jpg apart
    address = re.match(r"[a-z0-9-]+://[^/]*/([^?#]*)", written)
    return unquote(address[1]) if address else written


def _author(by: Any) -> str:
    name = (by.get("email") or by.get("id")) if isinstance(by, dict) else by
    name = "unknown" if name in (None, "") else str(name).removesuffix(".0")  # as pandas writes an id
    return f"{'annotator ' * name.isdecimal()}{name[:100]} (Label Studio)"


class TaskFile:
    """What a result means is settled for the whole file, since an annotation may leave any of them empty."""

    @classmethod
    def of(cls, stream: Stream, parts: Parts) -> "TaskFile | None":
        first = islice(Stream(stream.path, stream.encoding), RECORDS_SNIFFED)
        return cls(stream, parts) if any(is_task(node, parts) for _, node in first) else None

    def __init__(self, stream: Stream, parts: Parts) -> None:
        self.stream, self.parts = stream, parts
        self.kinds: dict[str, str] = {}  # of the results, by name
        self.values: defaultdict[str, list[str]] = defaultdict(list)
        self.maybe_data: set[str] = set()
        self._survey()
        self.meaning = self._meanings()  # the result that gives each part
        self.is_mapped = bool(parts.keys() & {"answer", "verdict"})

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        """JSON-MIN has a row for each annotation. Those of one task come as a tuple."""

        def task_of(item: tuple[int, Any]) -> Any:
            return str(item[1]["id"]) if _is_flat(item[1]) and "id" in item[1] else item[0]

        for _, group in groupby(self.stream, task_of):
            numbers, nodes = zip(*group, strict=True)
            yield numbers[0], nodes

    def _annotations(self, nodes: Iterable[Any]) -> list[Annotation]:
        """Oldest first, and without those that were cancelled."""
        found = []
        for node in nodes:
            if (data := _data_of(node)) is None:
                continue
            if not _is_flat(node):
                found += [
                    Annotation(one.get("id", at), one.get("completed_by"), data, _results(one.get("result")))
                    for at, one in enumerate(node.get("annotations", node.get("completions")))
                    if isinstance(one, dict) and not (one.get("was_cancelled") or one.get("skipped"))
                ]
            elif node["annotation_id"] not in (None, ""):
                results = {name: _flat_result(data[name]) for name in self._result_keys(node) if data[name]}
                found.append(Annotation(node["annotation_id"], node["annotator"], data, results))
        return sorted(found, key=lambda one: (len(str(one.id)), str(one.id)))

    def _result_keys(self, row: dict[str, Any]) -> list[str]:
        """JSON-MIN writes the task's data, then its id unless the data has one, and then the results."""
        keys = [key for key in row if key not in _OF_AN_ANNOTATION]
        is_in_order = list(row)[: len(keys)] == keys  # not once a tool has sorted them
        question = _key_for("question", keys, {}) or _key_for("question", keys, self.parts)
        answer = _key_for("answer", keys, {"answer": self.parts.get("answer", [])[:-1]})
        own = {question, answer, *(_key_for(part, keys, self.parts) for part in ("image", "language"))}
        last = max((at for at, key in enumerate(keys) if key in own | _ALWAYS_DATA), default=-1)
        known = _ALSO_DATA | ({"correct_answer"} if row.keys() & {"options", "question_type"} else set())
        after = [
            key for key in keys[last + 1 if is_in_order else 0 :] if key not in known | own | _ALWAYS_DATA
        ]
        if not is_in_order or "id" not in keys[1:] or (question and keys.index("id") < keys.index(question)):
            self.maybe_data.update(after)
        return after

    def _survey(self) -> None:
        names, given, annotations = set[str](), Counter[str](), 0
        for _, nodes in self:
            names.update(key for node in nodes for key in _data_of(node) or ())
            for annotation in self._annotations(nodes):
                annotations += 1
                given.update(annotation.results.keys())
                for name, result in annotation.results.items():
                    self.kinds[name] = self.kinds.get(name) or result.kind
                    self.values[name] += result.texts[: _VALUES_SURVEYED - len(self.values[name])]
        self.maybe_data = {name for name in self.maybe_data if given[name] == annotations}
        for name in [name for name, kind in self.kinds.items() if not kind]:
            self.kinds[name] = "choices" if self._seems_chosen(name) else "textarea"
        names |= self.kinds.keys()
        for part in self.parts.keys() - {"accept", "reject"}:
            if unknown := [name for name in self.parts[part] if name not in names]:
                known = ", ".join(name[:40] for name in sorted(names)[:40])
                raise Refused(
                    Message(
                        "No task has data or a result called “%(name)s”. They have: %(names)s.",
                        name=unknown[0],
                        names=known,
                    )
                )

    def _words(self, name: str) -> set[str]:
        return {text.casefold() for text in self.values[name]}

    def _seems_chosen(self, name: str) -> bool:
        words = self._words(name)
        if words <= _VERDICTS.keys() or _CHOICE.search(name):
            return True
        is_repetitive = len(self.values[name]) >= max(10, 3 * len(words))
        return "answer" not in name.lower() and (is_repetitive or words <= {*_VERDICTS, *_VAGUE_VERDICTS})

    def _meanings(self) -> dict[str, str]:
        meaning = {
            part: name for part in RESULT_PARTS for name in self.parts.get(part, ()) if name in self.kinds
        }

        def take(part: str, kind: str, fits: Callable[[str], object]) -> None:
            free = (name for name, its in self.kinds.items() if its == kind and name not in meaning.values())
            names = list(filter(fits, free))
            if len(names) == 1 and self.parts.get(part) != []:
                meaning.setdefault(part, names[0])

        take("verdict", "choices", lambda name: self._words(name) <= self._verdicts(vague=False).keys())
        take("question", "textarea", lambda name: "question" in name.lower() and "answer" not in name.lower())
        take("note", "textarea", lambda name: len(self.kinds) > 1 and _NOTE.search(name))
        take("answer", "textarea", lambda name: name not in self.maybe_data or _ANSWER.search(name))
        take("answer", "textarea", lambda name: "answer" in name.lower())
        return meaning

    def _verdicts(self, vague: bool) -> dict[str, str]:
        own = {word.casefold(): part for part in (_ACCEPT, _REJECT) for word in self.parts.get(part, ())}
        return (_VAGUE_VERDICTS if vague else {}) | _VERDICTS | own

    @property
    def unused(self) -> list[str]:
        return [name for name in self.kinds if name not in self.meaning.values()]

    def read(self, nodes: tuple[Any, ...], country: str) -> TaskRow:
        if (data := _data_of(nodes[0])) is None:
            raise Unfit(Message("It is not a Label Studio task."))
        annotations = self._annotations(nodes)
        answers = (text for one in annotations for text in self._said(one, "answer"))
        written, task = next(answers, None), nodes[0].get("id")

        def row_of(data: dict[str, Any]) -> PairRow:
            return read_row(self._record(data, task, _is_flat(nodes[0]), written), country)

        row = TaskRow(*row_of(annotations[0].data if annotations else data))
        try:
            row.reviews = tuple(self._review(one, row_of(one.data).wording) for one in annotations)
        except Unfit as unfit:
            row.unread = joined([Message("Its annotations were left out."), str(unfit)])
        return row

    def _record(self, data: dict[str, Any], task: Any, is_flat: bool, written: str | None) -> dict[str, Any]:
        """In a form that `read_row` knows. A task without an answer takes the first that was `written`."""
        record = {key: value for key, value in data.items() if not (is_flat and key in {"id", *self.kinds})}
        for part in _DATA_KEYS:
            if key := _key_for(part, record, self.parts):
                record[part] = record[key]
        if isinstance(record.get("image"), str):
            record["image"] = _image_path(record["image"])
        if not any(record.get(key) for key in ("image", "images", "media")):
            record.setdefault("id", f"task-{task}")
        holds_answer = record.keys() & {"conversations", "messages", "reformulated_answer", "correct_answer"}
        if record.get("answer") in (None, "") and not holds_answer:
            if written is None:
                raise Unfit(joined([Message("It has no answer."), self._advice]))
            record["answer"] = written
        return record

    @property
    def _advice(self) -> str:
        names = ", ".join(name[:40] for name in self.unused[:12])
        return names and Message(
            "Say which result is the answer or the verdict, as in --map answer=NAME: %(names)s.", names=names
        )

    def _said(self, annotation: Annotation, part: str) -> list[str]:
        result = annotation.results.get(self.meaning.get(part, ""))
        return result.texts if result else []

    def _review(self, annotation: Annotation, old: Wording) -> OutsideReview:
        changes: dict[str, Any] = {}
        for part in ("question", "answer"):
            # A box that came filled in keeps that line, beside the one that was added.
            texts = set(self._said(annotation, part)) - {getattr(old, part)}
            if len(texts) > 1:
                raise Unfit(
                    plural(
                        "One gives %(count)s text for the question.",
                        "One gives %(count)s texts for the question.",
                        len(texts),
                    )
                    if part == "question"
                    else plural(
                        "One gives %(count)s text for the answer.",
                        "One gives %(count)s texts for the answer.",
                        len(texts),
                    )
                )
            if texts:
                changes[part] = texts.pop()
        new = old._replace(**changes)
        words = self._said(annotation, "verdict")
        verdicts = {self._verdicts(vague=True).get(word.casefold()) for word in words}
        if None in verdicts or len(verdicts) > 1:
            said = ", ".join(words)[:80]
            raise Unfit(
                Message(
                    "“%(said)s” is no verdict. Name the words with --map accept=WORD reject=WORD.", said=said
                )
            )
        is_clear = verdicts or new != old or self.is_mapped
        if not is_clear and annotation.results.keys() - self.meaning.values():
            raise Unfit(self._advice)
        is_rejected = verdicts == {_REJECT} or (verdicts == {_WRONG} and new == old)
        note = " ".join(self._said(annotation, "note"))
        return OutsideReview(
            str(annotation.id).removesuffix(".0")[:40],
            _author(annotation.by),
            None if is_rejected else new,
            note,
        )
