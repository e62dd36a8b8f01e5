"""Records in CulturalGround's published forms, and collections made from them."""

import io
import json
import tarfile
import uuid
from collections import Counter

from curatorium.catalog.models import Collection, Object
from curatorium.catalog.vqa.models import Bucket, EntityCount, Pair
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.models import Action, Submission
from curatorium.review.workbench import decisions
from tests.support.making import command, make_user, picture, scratch

CITY = {
    "en": ("In which city does this building stand?", "It stands in Osaka."),
    "ar": ("في أي مدينة يقع هذا المبنى؟", "يقع في أوساكا."),
    "ja": ("この建物はどの都市にありますか？", "大阪にあります。"),
    "iw": ("באיזו עיר נמצא הבניין הזה?", "הוא נמצא באוסקה."),
}


def record(language="en", *texts, id="Q1_P131", image="Wikidata_images_v3/japan/Q1_金閣寺.jpg", **more):
    texts = list(texts or CITY[language])
    texts[0] = texts[0] if "<image>" in texts[0] or not image else f"<image>\n{texts[0]}"
    turns = [{"from": ("human", "gpt")[at % 2], "value": text} for at, text in enumerate(texts)]
    return {
        "id": id,
        **({"image": image} if image else {}),
        "language": language,
        "conversations": turns,
    } | more


def write_records(records, name="pairs.json", folder=None):
    path = (folder or scratch()) / name
    lines = (json.dumps(one, ensure_ascii=False) + "\n" for one in records)
    path.write_text("".join(lines) if name.endswith(".jsonl") else json.dumps(records, indent=1))
    return path


def archive_bytes(names):
    """Each name gets a picture of its own, unless it is given with its content."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for one in names:
            name, content = one if isinstance(one, tuple) else (one, None)
            if content is None:
                picture(name).save(jpeg := io.BytesIO(), "JPEG")
                content = jpeg.getvalue()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def write_archive(names=("japan/Q1_金閣寺.jpg",), name="japan.tar.gz"):
    path = scratch() / name
    path.write_bytes(archive_bytes(names))
    return path


def import_pairs(records, *more, name="pairs.json", collection="Ground"):
    return command("import", write_records(records, name), "--collection", collection, *more)


def make_pairs(records=None, images=True):
    """By default one fact, in four languages."""
    result = import_pairs(
        records or list(map(record, CITY)), *(("--images", write_archive()) if images else ())
    )
    assert result.status == 0, result
    return Collection.objects.get(name="Ground")


def annotator(*languages):
    user = make_user("annotator")
    user.languages = list(languages)
    user.save()
    return user


def pair_in(language):
    return Pair.objects.filter(language=language).earliest("pk")


def rule(user, language, action="correct", reason="", fact_changed=None, **parts):
    pair, ruling = pair_in(language), decisions.Ruling(action, parts, reason, fact_changed=fact_changed)
    return decisions.decide(user, pair, pair.version, uuid.uuid4().hex, ruling)


def correct_origin(user, wording):
    obj, key = Object.objects.get(external_id="Q1"), uuid.uuid4().hex
    decide(user, key, [Sheet(obj.pk, obj.version, [Choice("origin", Action.CORRECT, None, wording)])])
    return Submission.objects.get(request_key=key)


def statuses():
    assert_buckets_are_true()
    return dict(Pair.objects.order_by("-pk").values_list("language", "status"))


def assert_buckets_are_true():
    pairs = list(Pair.objects.select_related("bucket"))
    assert Counter(pair.bucket_id for pair in pairs) == dict(
        Bucket.objects.exclude(size=0).values_list("pk", "size")
    )
    for pair in pairs:
        assert (pair.status, pair.priority) == (pair.bucket.status, pair.bucket.priority)
    firsts = {pair.object_id: pair.bucket for pair in sorted(pairs, key=lambda pair: -pair.pk)}
    assert Counter((bucket.collection_id, bucket.country) for bucket in firsts.values()) == {
        (one.collection_id, one.country): one.size for one in EntityCount.objects.exclude(size=0)
    }


def exported(*more, collection="Ground"):
    folder = scratch() / "set"
    result = command("export", "--collection", collection, "--format", "llava", "--out", folder, *more)
    rows = [
        {**row, "split": path.stem, "folder": folder}
        for path in folder.glob("*.json")
        for row in json.loads(path.read_text())
    ]
    assert (result.status, result.json["rows"]) == (0, len(rows))
    return rows
