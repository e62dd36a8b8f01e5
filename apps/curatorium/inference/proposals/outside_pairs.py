"""Finding the pair that another system has answered. Published ids repeat, so the question must say."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy

from curatorium.catalog.vqa.models import Pair
from curatorium.catalog.vqa.turn_markup import unwrap
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.inference.prompts import question_for_model
from curatorium.inference.proposals.exchange import Asked
from curatorium.terms.languages import language_code


def _plain(question: str) -> str:
    return " ".join(unwrap(question)[1].split())


def _as_asked(pair: Pair, question: str) -> str | None:
    """The question as a run puts it, from the newest version of the pair that asks this."""
    if not question:
        return question_for_model(pair)
    version, revisions = copy(pair), sorted(pair.revisions.all(), key=lambda one: -one.pk)
    for columns in (pair.wording.as_columns(), *(one.before for one in revisions)):
        vars(version).update(columns)
        wording, asked = version.wording, question_for_model(version)
        if _plain(question) in map(_plain, (asked, wording.prompt, wording.question, wording.stem)):
            return asked
    return None


class PairFinder:
    def __init__(self, object_ids: Iterable[int]) -> None:
        self._pairs: defaultdict[int, list[Pair]] = defaultdict(list)
        for pair in Pair.objects.filter(object__in=object_ids).prefetch_related("revisions"):
            self._pairs[pair.object_id].append(pair)

    def find(self, object_id: int, asked: Asked) -> tuple[Pair, str]:
        """With its question as it was when it was answered."""
        file, language = asked.image.rpartition("/")[2], language_code(asked.language)
        found = [
            (pair, question)
            for pair in self._pairs[object_id]
            if not asked.language or pair.language == language
            if not file or pair.image_name.rpartition("/")[2] == file
            if (question := _as_asked(pair, asked.question)) is not None
        ]
        # A number from another site means nothing here, so it never outweighs the question.
        if asked.pair and (len(found) > 1 or not asked.question):
            found = [one for one in found if str(one[0].pk) == asked.pair]
        if not found:
            raise Refused(Message("Its object has no pair with that question, language, image or number."))
        if len(found) > 1:
            numbers = ", ".join(str(pair.pk) for pair, _ in found[:10])
            raise Refused(
                Message(
                    "It fits several pairs. Give its question, language, image or pair (%(numbers)s).",
                    numbers=numbers,
                )
            )
        return found[0]
