import json
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curatorium.catalog.claims import save_changed
from curatorium.catalog.models import Collection, Object
from curatorium.catalog.search.queries import matching
from curatorium.catalog.vqa.models import EntityCount, Pair
from curatorium.imports.culturalground import importer, plans
from curatorium.imports.models import Import
from tests.support.making import command, picture, scratch, work_off
from tests.support.pairs import (
    CITY,
    archive_bytes,
    assert_buckets_are_true,
    import_pairs,
    make_pairs,
    pair_in,
    record,
    rule,
    write_archive,
    write_records,
)

pytestmark = pytest.mark.django_db
KENYA = record("en", "What is this?", "Fort Jesus", id="Q2_None", image="images/kenya/Q2_fort.jpg")
RECORDS = [*map(record, CITY), KENYA]


def counts(result):
    return [result.json[name] for name in ("created", "updated", "unchanged", "rejected")]


@pytest.mark.parametrize("name", ["pairs.json", "pairs.jsonl"])
def test_one_object_for_each_entity_and_nothing_more_the_second_time(name):
    assert counts(import_pairs([*RECORDS, KENYA], "--dry-run", name=name)) == [5, 0, 1, 0]
    assert not Collection.objects.exists()
    assert counts(import_pairs([*RECORDS, KENYA], name=name)) == [5, 0, 1, 0]
    assert set(Object.objects.values_list("external_id", "country")) == {("Q1", "Japan"), ("Q2", "Kenya")}
    assert counts(import_pairs(RECORDS, "--dry-run", name=name)) == [0, 0, 5, 0]
    assert counts(import_pairs(RECORDS[::-1], name=name)) == [0, 0, 5, 0]
    assert dict(EntityCount.objects.values_list("country", "size")) == {"Japan": 1, "Kenya": 1}
    assert_buckets_are_true()


def test_corrected_and_rejected_pairs_survive_another_import(curator):
    make_pairs()
    rule(curator, "en", question="Where is it?", answer="Kyoto")
    rule(curator, "ja", "reject", "language")
    assert counts(import_pairs(list(map(record, CITY)))) == [0, 0, 4, 0]
    assert (pair_in("en").answer, pair_in("ja").status) == ("Kyoto", "rejected")


def test_records_that_fit_no_form_are_named_and_the_rest_go_in():
    result = import_pairs([{"id": "Q9", "text": "?"}, KENYA, 7], name="pairs.jsonl")
    assert (result.status, counts(result)) == (1, [1, 0, 0, 2])
    assert [text.partition(":")[0] for text in result.json["warnings"][1:]] == ["line 1 (Q9)", "line 3"]


@pytest.mark.parametrize(
    ("options", "languages"),
    [
        (["--country", "kenya"], ["en"]),
        (["--language", "he", "--language", "Arabic"], ["ar", "he"]),
        (["--country", "Japan", "--language", "iw,ja", "--limit", "1"], ["ja"]),
    ],
)
def test_choosing(options, languages):
    assert import_pairs(RECORDS, *options).json["created"] == len(languages)
    assert sorted(Pair.objects.values_list("language", flat=True)) == languages


def test_an_unknown_country_is_refused():
    result = import_pairs(RECORDS, "--country", "atlantys")
    assert (result.status, Collection.objects.count()) == (2, 0)


def test_a_turn_before_the_first_question_is_reported():
    opened = KENYA | {"conversations": [{"from": "system", "value": "Be brief."}, *KENYA["conversations"]]}
    result = import_pairs([RECORDS[0], opened])
    assert (result.status, counts(result), Import.objects.get().warned) == (0, [2, 0, 0, 0], 1)
    assert any(" 2 (Q2" in text and "before its first question" in text for text in result.json["warnings"])
    assert Pair.objects.get(object__external_id="Q2").published["preamble"] == "Be brief."


def test_pairs_are_read_in_the_encoding_given(tmp_path):
    pair = {"id": "Q5", "language": "cs", "question": "Kdo?", "answer": "Čapek"}
    (path := tmp_path / "pairs.jsonl").write_text(json.dumps(pair, ensure_ascii=False), encoding="cp1250")
    assert command("import", path, "--collection", "Ground", "--encoding", "none").status == 2
    assert not Collection.objects.exists()
    command("import", path, "--collection", "Ground", "--encoding", "cp1250")
    assert Pair.objects.get().answer == "Čapek"


def test_a_choice_counts_repeats_and_rejections():
    assert counts(import_pairs([*RECORDS, 7, KENYA], "--language", "en,he")) == [3, 0, 1, 1]
    assert pair_in("he").wording[:2] == CITY["iw"]


def test_it_goes_on_after_a_stop_and_keeps_to_its_limit(monkeypatch):
    write_rows, written = importer.write_rows, []

    def until_stopped(record, rows):
        written.append(len(rows))
        created = write_rows(record, rows)
        if len(written) == 2:
            raise KeyboardInterrupt
        return created

    monkeypatch.setattr(plans, "RECORDS_AT_ONCE", 2)
    monkeypatch.setattr(importer, "write_rows", until_stopped)
    arguments = ("import", write_records([7, *RECORDS]), "--collection", "Ground", "--limit", 4)
    with pytest.raises(json.JSONDecodeError):  # a stopped command prints nothing
        command(*arguments)
    assert Pair.objects.count() == 1
    assert counts(command(*arguments)) == [4, 0, 0, 1]
    assert (written, Import.objects.count()) == ([1, 2, 2, 1], 1)
    assert_buckets_are_true()


@pytest.mark.parametrize("order", ["together", "before", "after", "again"])
def test_images_may_come_at_any_time(order):
    names = ["japan/Q1_金閣寺.jpg", ("japan/Q1_broken.jpg", b"no image"), "japan/Q3_other.jpg"]
    archive, pairs = write_archive(names), write_records(RECORDS)
    steps = {
        "together": [(pairs, "--images", archive)],
        "before": [(archive,), (pairs,)],
        "after": [(pairs,), (archive,)],
        "again": [(pairs,), (pairs, "--images", archive.parent), (pairs, "--images", archive)],
    }
    results = [command("import", *step, "--collection", "Ground") for step in steps[order]]
    warnings = " ".join(text for result in results for text in result.json["warnings"])
    temple = Object.objects.get(external_id="Q1")
    assert [pair.image_id for pair in Pair.objects.order_by("pk")] == [temple.views.get().image_id] * 4 + [
        None
    ]
    assert temple.cover_id and "japan/Q1_broken.jpg: The image was left out" in warnings
    assert "missing: 1 (kenya/Q2_fort.jpg)" in results[-1].json["warnings"][0]
    assert Object.objects.filter(external_id="Q3").exists() == (order in ("before", "after"))
    assert sum(EntityCount.objects.values_list("size", flat=True)) == 2


def test_an_archive_that_breaks_off_keeps_its_first_images():
    archive = write_archive([f"japan/Q{number}.jpg" for number in range(1, 41)])
    archive.write_bytes(archive.read_bytes()[:-9000])
    result = command("import", archive, "--collection", "Ground")
    assert result.status == 1 and 0 < result.json["created"] < 40
    assert "japan.tar.gz is damaged or cut short" in result.json["warnings"][0]


@pytest.mark.parametrize("zipped", [False, True])
def test_loose_images_are_found_under_any_prefix_and_never_outside(zipped):
    folder = scratch() / "set"
    (folder / "images" / "japan").mkdir(parents=True)
    picture(1).save(folder / "images" / "japan" / "Q1_金閣寺.jpg")
    picture(2).save(folder.parent / "Q2.jpg")
    path = write_records([record(), record("ja", id="Q2", image="../Q2.jpg")], folder=folder)
    command(
        "import", shutil.make_archive(folder, "zip", folder) if zipped else path, "--collection", "Ground"
    )
    assert pair_in("en").image and pair_in("ja").image is None


def test_a_label_names_the_entity_as_any_other_title_would():
    make_pairs()
    refined = {"original_question": "What is this?", "original_answer": "A temple", "language": "en"}
    import_pairs(
        [refined | {"id": id, "label": "Kinkaku-ji"} for id in ("Q1", "Q4")], name="japan_refined.jsonl"
    )
    assert matching(Object.objects.all(), "kinkaku japan").count() == 2
    columns = Object.objects.values("title", "title_key", "country", "region").order_by("pk")
    imported = list(columns)
    for obj in Object.objects.all():
        save_changed(obj)
    assert imported == list(columns.all())


def test_withdrawing_keeps_only_what_was_worked_on(curator):
    make_pairs(RECORDS)
    rule(curator, "ja", "accept")
    assert command("withdraw", Import.objects.get().pk).status in (0, 1)
    assert list(Pair.objects.values_list("language", "object__external_id")) == [("ja", "Q1")]
    assert dict(EntityCount.objects.values_list("country", "size")) == {"Japan": 1, "Kenya": 0}
    assert Object.objects.count() == 1
    assert_buckets_are_true()


def test_the_upload_page_recognises_pairs_and_their_archive(client, curator):
    client.force_login(curator)
    pieces = [
        SimpleUploadedFile("pairs.json", json.dumps(RECORDS).encode()),
        SimpleUploadedFile("japan.tar.gz", archive_bytes(["japan/Q1_金閣寺.jpg"])),
    ]
    address = client.post("/imports/uploads/", {"piece": pieces, "last": ""}).json()["next"]
    assert CITY["ar"][0] in client.get(address).text
    choices = {"do": "import", "collection": "Ground", "language": "ja, ar"}
    assert client.post(address, choices | {"limit": "0"}).status_code == 400
    page = client.post(address, choices).url
    work_off()
    assert "See the pairs" in client.get(page).text
    assert sorted(Pair.objects.exclude(image=None).values_list("language", flat=True)) == ["ar", "ja"]


@pytest.mark.parametrize("order", ["together", "before", "after", "loose"])
def test_a_bare_name_in_media_joins_its_entitys_image(order):
    node = {"language": "en", "image": "None", "original_question": "What?", "original_answer": "A fort"}
    nodes = [node | {"id": id, "media": "Q5_a.jpg"} for id in ("Q5", "Q6")]
    pairs = write_records(nodes[: 1 if order == "loose" else 2], "sri_lanka_refined.jsonl")
    archive = write_archive(["sri_lanka/Q5_b.jpg", "sri_lanka/Q5_a.jpg"], "sri_lanka.tar.gz")
    if order == "loose":
        shutil.unpack_archive(archive, pairs.parent / "images", filter="data")
    steps = {
        "together": [(pairs, "--images", archive)],
        "before": [(archive,), (pairs,)],
        "after": [(pairs,), (archive,)],
    }
    for step in steps.get(order, [(pairs,)]):
        command("import", *step, "--collection", "Ground")
    [pair] = Pair.objects.exclude(image=None)
    assert pair.object.views.get(image=pair.image).name.endswith("Q5_a.jpg")
