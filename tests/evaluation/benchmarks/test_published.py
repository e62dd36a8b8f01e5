import json
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from curatorium.catalog.images import original_path
from curatorium.catalog.models import Collection, Object
from curatorium.catalog.vqa.models import Pair
from curatorium.core.jobs.actions import resume
from curatorium.evaluation.benchmarks.models import Intake, Question
from curatorium.evaluation.benchmarks.published import intake
from curatorium_workers.engines.base import Reply
from tests.support.benchmarks import cvqa_row, cvqa_rows, embedded, write_parquet
from tests.support.making import command, picture, scratch, work_off

pytestmark = pytest.mark.django_db


def add(path, *more, collection="Set"):
    return command("benchmark", "add", path, "--collection", collection, *more)


def counts(result):
    return [result.json[name] for name in ("created", "unchanged", "rejected")]


def shares(setting, dimension):
    return {name: (one["value"], one["n"]) for name, one in setting["by"][dimension].items()}


def test_cvqa_is_asked_in_its_own_words_and_scored_by_language_country_and_kind(engine):
    broken = {"bytes": b"no picture", "path": ""}
    bad = [
        cvqa_row("3_0", -1),
        cvqa_row("4_0", 0, image=broken),
        cvqa_row("1_0", 2),
        cvqa_row("5_0", 0, "Tamil"),
    ]
    path = write_parquet(cvqa_rows() + bad)
    result = add(path)
    assert (result.status, counts(result), counts(add(path))) == (1, [3, 0, 4], [0, 3, 4])
    causes = ["row 4: Its Label", "row 5: Its image is not", "row 6: The id “1_0”", "row 7: Its Subset"]
    assert all(cause in warning for cause, warning in zip(causes, result.json["warnings"], strict=True))
    assert (Object.objects.count(), Pair.objects.count()) == (2, 0)

    engine.reply = lambda request: Reply("Answer: B" if "¿" in request.prompt else "A tasty dish")
    local, english = command("benchmark", "run", "--collection", "Set").json["settings"].values()
    assert (engine.requests[0].max_tokens, engine.requests[0].prompt) == (
        16,
        "Question: ¿Qué {plato} es? \n\n Options: A. Mole\nB. Pozole\nC. Tamales\nD. Elote \n\n "
        "Answer with the option's letter from the given choices directly.",
    )
    assert (local["accuracy"]["n"], local["accuracy"]["objects"]) == (3, 2)
    assert shares(local, "language") == {"es": (0.5, 2), "si": (1, 1)}
    assert shares(local, "country") == {"Mexico": (0.5, 2), "Sri Lanka": (1, 1)}
    assert shares(local, "topic") == {"Cooking and food": (0.5, 2), "Sports": (1, 1)}
    assert (english["outcomes"]["unreadable"], english["change"]["difference"]) == (3, pytest.approx(-2 / 3))


def test_marvl_in_its_three_published_shapes(engine):
    folder, images = scratch(), scratch()
    row = {
        "concept": "82-铅笔",
        "language": "zh",
        "caption": "左圖有鉛筆。",
        "chapter": "Cognition",
        "id": "zh-0",
    }
    row |= {"left_img": "82-6.jpg", "right_img": "82-1.jpg", "label": False, "annotator_info": {"age": 31}}
    lines = [json.dumps(row), "{broken", json.dumps(row | {"id": "zh-1", "left_img": "82-7.jpg"})]
    (folder / "marvl-zh.jsonl").write_text("\n".join(lines))
    (concept := images / "zh/images/82-铅笔").mkdir(parents=True)
    Image.new("RGB", (40, 40), "red").save(concept / "82-6.jpg")
    Image.new("RGB", (160, 80), "blue").save(concept / "82-1.jpg")
    sides = {"left_img": embedded(1), "right_img": embedded(2)}
    write_parquet(
        [{"id": "sw-0", "hypothesis": "Kuna dawati", "language": "sw", "label": True, **sides}], folder=folder
    )
    turns = ["<image>\nIs it so? Text: Keman\nOptions: (a) false (b) true", "(b) true"]
    talk = [{"from": who, "value": text} for who, text in zip(("human", "gpt"), turns, strict=True)]
    write_parquet(
        [{"id": 7, "image": embedded(3), "conversations": talk}], "tr-00000-of-00001.parquet", folder
    )
    (folder / "dataset_infos.json").write_text("{}")

    result = add(folder, "--images", images)
    assert counts(result) == [3, 0, 2] and "82-7.jpg” was not found" in result.json["warnings"][1]
    with Image.open(original_path(Question.objects.get(key="zh-0").object.cover.sha256)) as joined:
        assert joined.size == (120, 40) and joined.getpixel((9, 9))[0] > 200 < joined.getpixel((99, 9))[2]
    assert "its own" in add(write_parquet(cvqa_rows())).json["warnings"][0]

    engine.reply = lambda request: Reply("I cannot tell" if "鉛筆" in request.prompt else "(b) true")
    [local] = command("benchmark", "run", "--collection", "Set").json["settings"].values()
    assert shares(local, "language") == {"sw": (1, 1), "tr": (1, 1), "zh": (0, 1)}
    assert local["outcomes"]["abstained"] == 1
    assert [one.prompt for one in engine.requests[1:]] == [
        f"{opening}\nOptions: (a) false (b) true. Answer with the option directly."
        for opening in (
            "Does the content of the image support the given text? Text: Kuna dawati",
            "Is it so? Text: Keman",
        )
    ]


def test_a_country211_archive_by_api_resumes_where_it_stopped(engine, curator, api, monkeypatch):
    root = scratch()
    for name in ("test/JP/1_35.0_135.7", "test/HK/2", "test/NA/3", "test/other/4", "train/JP/5"):
        (path := root / "country211" / f"{name}.jpg").parent.mkdir(parents=True)
        picture(name).save(path)
    write, written = intake._merge, []

    def fail_once(*given):
        written.append(given)
        if len(written) == 2:
            raise OSError(5, "Input/output error")
        return write(*given)

    monkeypatch.setattr(intake, "BATCH", 2)
    monkeypatch.setattr(intake, "_merge", fail_once)
    with open(shutil.make_archive(scratch() / "country211", "gztar", root), "rb") as file:  # noqa: PTH123
        sent = api(curator).post(
            "/api/v1/benchmarks/files/", {"files": [file], "collection": "211"}, format="multipart"
        )
    work_off()
    resume(Intake.objects.get().record.job)
    work_off()
    report = api(curator).get(f"/api/v1/benchmarks/files/{sent.json()['id']}/").json()
    assert (report["state"], report["created"], report["unchanged"], report["rejected"]) == ("done", 3, 0, 1)
    found = command("benchmark", "probe", "--collection", "211", "--setting", "open").json["settings"]["open"]
    assert shares(found, "country") == {"Hong Kong SAR China": (0, 1), "Japan": (1, 1), "Namibia": (0, 1)}


def test_files_by_page_and_what_is_no_benchmark(engine, curator, client):
    folder = scratch()
    for name, content in {
        "a.parquet": b"PAR1",
        "b.jsonl": b'{"id": 1}',
        "c.csv": b"id\n1",
        "d.json": b"",
    }.items():
        (folder / name).write_bytes(content)
        assert name in add(folder / name).json["error"]
    assert "not CVQA" in add(shutil.make_archive(scratch() / "notes", "zip", scratch())).json["error"]
    assert add(folder / "absent").status == add(folder).status == 2 and not Collection.objects.exists()

    client.force_login(curator)
    files = [
        SimpleUploadedFile(f"{at}.parquet", write_parquet([row]).read_bytes())
        for at, row in enumerate(cvqa_rows())
    ]
    assert client.post("/benchmarks/files/", {"files-collection": "CVQA"}).status_code == 400
    assert (
        client.post("/benchmarks/files/", {"files-sent": files, "files-collection": "CVQA"}).status_code
        == 302
    )
    work_off()
    assert "3 new" in client.get("/benchmarks/").text
    form = {"benchmark": "published", "published-collection": Collection.objects.get().pk}
    page = client.post("/benchmarks/start/", form).url
    work_off()
    assert all(text in client.get(page).text for text in ("Sinhala", "Sri Lanka", "Sports", "In English"))
