"""A site that has something to show on every page.

Whatever is typed, imported or answered is in Cyrillic, so that it is told from the site's own words. The
exceptions are in `LATIN`: the product has to recognise them.
"""

import uuid

from django.core.files.base import ContentFile

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair
from curatorium.core.jobs.models import Job
from curatorium.evaluation.training import actions as trainings
from curatorium.evaluation.training.comparison import summarise
from curatorium.evaluation.training.models import Answer, Step
from curatorium.evaluation.training.plans import Plan
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.learning.lessons.models import Lesson
from curatorium.review.assignments import make_queue
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.models import Item
from curatorium.review.queries import HouseRules
from curatorium_workers.engines.base import Reply
from tests.support.benchmarks import cvqa_row, write_parquet
from tests.support.busy_site import count_from_one
from tests.support.communities import new_reviewer, signed_in
from tests.support.glossaries import add_glossary
from tests.support.look_alikes import collect, propose
from tests.support.making import command, make_run, make_user, review, scratch, work_off, write_table
from tests.support.pairs import import_pairs, record, rule, write_archive
from tests.support.snapshots import frozen, ids_in
from tests.support.vocabularies import add_vocabulary, concept

LATIN = {"Peru", "Japan"}
MUSEUM, PAIRS = "Музей", "Пары"
IDS = [*ids_in("train", 8), *ids_in("test", 2)]
_ANSWERS = {"Country:": "Japan", "It dates from the": "1520", "Culture:": "Эскимосы"}


def _run(*arguments):
    result = command(*arguments)
    assert result.status in (0, 1), result  # 1: some items failed, which pages show too
    return result.json


def _send(client, path, **form):
    reply = client.post(path, form)
    assert reply.status_code in (200, 302), (path, reply.status_code)
    work_off()
    return reply.headers.get("Location")


def fill(engine):
    """Returns a person of each role, by role."""
    count_from_one()
    engine.revision = "1"
    judging = engine.reply
    engine.reply = lambda asked: (
        judging(asked)
        if asked.choices
        else Reply(_ANSWERS.get(asked.answer_start, "Ответ"), token_logprobs=(-0.1,))
    )
    names = {"admin": "Анна", "curator": "Борис", "annotator": "Вера", "viewer": "Глеб"}
    people = {role: make_user(role, name) for role, name in names.items()}
    office = signed_in(people["admin"])
    collection = _catalogue(office)
    run = _review(people, office, collection)
    people["community"] = _community(office)
    _pairs(people, office)
    _research(office, run)
    return people


def _catalogue(office):
    _run("field", "add", "f1", "--label", "Сюжет", "--kind", "term")
    arctic, inuit = concept("1", "Арктика"), concept("2", "Инуиты", "Эскимосы", broader="1", fr="Инуит")
    add_vocabulary("culture", arctic, inuit, name="Народы")
    add_glossary("term,explanation,alternatives\nЭскимосы,Чужое имя.,Инуиты\n", "Слова")
    values = {"title": "Кувшин", "creator": "Мастер", "culture": "Эскимосы", "origin": "Peru", "date": "1520"}
    more = {"description": "Кувшин, Peru", "object_type": "Сосуд", "f1": "Рыба"}
    gaps = {IDS[7]: {"origin": "", "date": "", "culture": "Эскимос"}}
    collection = collect({one: ("jar", values | more | gaps.get(one, {})) for one in IDS}, MUSEUM)
    faulty = write_table([{"id": "1", "title": "Чаша", "image": "нет.jpg"}, {"id": "1", "title": "Чаша"}])
    command("import", faulty, "--collection", "Склад")
    _send(
        office, "/imports/uploads/", piece=ContentFile("id,title\n1,Чаша\n".encode(), "таблица.csv"), last=""
    )
    _send(office, "/objects/1/comment/", comment="Трещина")
    _send(office, "/objects/1/ask/", question="Что это?")
    _send(office, "/objects/1/text/read/")
    _run("model", "add", "Местная", "--model", "а/модель")
    return collection


def _review(people, office, collection):
    admin, curator = people["admin"], people["curator"]
    run = propose(collection=MUSEUM)
    _run("judge", "--run", run.pk)
    make_queue(admin, "Срочное", collection.holdings.all())
    outside = make_run(collection, {one: {"creator": "Некто", "origin": "Peru"} for one in IDS}, "Чужая")
    for one in IDS[:3]:
        review(admin, outside, one, creator=("correct", "Мастер"), origin="accept")
    review(admin, run, IDS[1], culture=("correct", "Инуиты"), origin="keep")
    set_house_rules(admin, HouseRules(second_share=1))
    for one in IDS[3:5]:
        review(curator, run, one, origin=("correct", "Лима"), period="keep")
    disputed = Item.objects.get(run=run, object__external_id=IDS[3])
    second = {"action-origin": "correct", "value-origin": "Куско", "action-period": "keep"}
    form = {"part": "second", "version": disputed.object.version, "request_key": uuid.uuid4().hex, **second}
    _send(signed_in(make_user("curator", "Дарья")), f"/review/{disputed.pk}/", **form)
    _send(office, "/lessons/write/", field="creator", kind="phrase", find="Мастер", write="Мастерица")
    _run("lessons")
    assert Lesson.objects.exists()
    _run("replace", "--collection", MUSEUM, "--field", "f1", "--old", "Рыба", "--new", "Рыбы")
    _send(office, "/runs/assess/", collection=MUSEUM)
    return run


def _community(office):
    shared = Object.objects.filter(external_id__in=IDS[5:7]).order_by("pk")
    reviewer = new_reviewer(shared, "Община")
    reviewer.username = "Ева"
    reviewer.save()
    home, (one, other) = signed_in(reviewer), shared
    _send(
        home,
        f"/community/objects/{one.pk}/",
        do="suggest",
        about="title",
        wording="Имя",
        language="русский",
        reason="Так верно",
    )
    _send(home, f"/community/objects/{one.pk}/", do="comment", comment="Это наше")
    _send(home, f"/community/objects/{other.pk}/", do="withhold", withholding_reason="Тайна")
    return reviewer


def _pairs(people, office):
    image = "Wikidata_images_v3/japan/Q1_Храм.jpg"
    pairs = [record(code, "Где это?", "Это Осака.", image=image) for code in ("en", "ja", "ar", "ru")]
    archive = write_archive(["japan/Q1_Храм.jpg"])
    assert import_pairs(pairs, "--images", archive, collection=PAIRS).status == 0
    rule(people["admin"], "en", answer="Это Киото.", fact_changed=True)
    rule(people["curator"], "ru", "accept")
    _run("propose", "--collection", PAIRS, "--task", "vqa")
    _send(office, "/pairs/batches/new/?language=ja", name="Партия", people=people["annotator"].pk)
    _send(office, _send(office, "/pairs/selection/?language=ar", action="accept"))
    assert Pair.objects.count() == 4
    _run("make-pairs", "--collection", MUSEUM, "--language", "ru", "--include-imported", "--no-refine")


def _research(office, run):
    older = frozen("source", "person", collections=[MUSEUM])
    newer = frozen("person", collections=[MUSEUM])
    _send(office, f"/snapshots/{older.pk}/compare/", other=newer.pk)
    _send(office, "/exports/", collection=MUSEUM, format="jsonl")
    _run("score", "--run", run.pk)
    _run("score", "--run", run.pk, "--snapshot", older.name)
    _run("sandbox", "--collection", MUSEUM, "--episodes", 2, "--objects-per-episode", 1, "--unseen", 1)
    _run("benchmark", "probe", "--collection", MUSEUM, "--limit", 2)
    texts = {"Question": "Что это?", "Translated Question": "Что это?", "Category": "Еда"}
    texts |= {name: ["Суп", "Хлеб", "Сыр", "Мёд"] for name in ("Options", "Translated Options")}
    rows = write_parquet([cvqa_row("1_0", 1, **texts)], folder=scratch())
    _run("benchmark", "add", rows, "--collection", "Задачи")
    _run("benchmark", "run", "--collection", "Задачи")

    training = trainings.start_training("Наша", older, ModelChoice({"model": "а/модель"}), Plan(), None)
    about = {
        "training": training,
        "snapshot": older,
        "field": "origin",
        "language": "en",
        "region": "East Asia",
    }
    Answer.objects.bulk_create(
        Answer(**about, position=at, external_id=at, tuned=tuned, outcome=outcome)
        for at in range(12)
        for tuned, outcome in enumerate(("correct", "incorrect"))
    )
    Step.objects.bulk_create(Step(training=training, number=at, loss=3 / at) for at in (1, 2, 3))
    training.stage, training.scores = "done", summarise(training)
    training.save()
    Job.objects.filter(pk=training.job_id).update(state="done")
