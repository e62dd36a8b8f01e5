"""Stand-ins for the models that refine and filter pairs, and objects to make them from."""

from curatorium.pairmaking.image_check import DECOYS
from curatorium_workers.engines.base import Reply
from tests.support.making import command

_MADE = [
    ("Hiroshige Utagawa", "Japan", "1857"), ("Albrecht Dürer", "Nuremberg, Germany", "ca. 1514"),
    ("Paul Revere", "Boston, United States", "18th century"),
    ("Antonio Stradivari", "Cremona, Italy", "1694"),
    ("Claude Monet", "France", "1899"), ("Francisco Goya", "Spain", "1790–1810"),
    ("Johannes Vermeer", "Netherlands", "1662"), ("Ilya Repin", "Russia", "1884"),
]  # fmt: skip
WORKS = [
    {
        "id": f"w{at}",
        "title": f"Work {at}",
        "object_type": "Vase",
        "creator": maker,
        "origin": place,
        "date": date,
    }
    for at, (maker, place, date) in enumerate(_MADE)
]


def obliging(request, lean=0.0):
    """Names the kind of object in English questions, and sees a vase or a painting in every image."""
    if request.choices:
        is_decoy = any(f"“{decoy}”" in request.prompt for decoy in DECOYS if decoy != "painting")
        return Reply(choice_logprobs=(lean - 30 - is_decoy, -30.5))
    return Reply(
        request.prompt.partition("Question:")[2]
        .removesuffix("\nRewritten:")
        .replace("this object", "this vase")
    )


def make(*more, collection="Museum"):
    return command("make-pairs", "--collection", collection, *more)


def reasons(result, stage):
    return {one["reason"]: one["count"] for one in result.json["stages"][stage]["reasons"]}
