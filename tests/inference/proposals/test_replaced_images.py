"""What a model said about a photograph does not outlive it."""

from importlib import import_module

import pytest
from django.apps import apps

from curatorium.evaluation.scoring.runs import as_it_stands
from curatorium.imports.models import Import
from curatorium.inference.proposals.models import Proposal, Question, Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.inference.proposals.questions import ask_about
from tests.support.making import command, make_collection, make_run, picture, scratch, work_off, write_table
from tests.support.snapshots import frozen, ids_in


def import_with(*seeds, name="007"):
    """The object gets these photographs."""
    folder = scratch()
    for seed in seeds:
        picture(seed).save(folder / f"{seed}.jpg")
    row = {"id": name, "origin": "Peru", "image": "|".join(f"{seed}.jpg" for seed in seeds)}
    assert command("import", write_table([row], folder), "--collection", "Museum").status == 0


def propose(*options):
    return command("propose", "--collection", "Museum", "--memory", "off", *options)


def replaced():
    return set(Proposal.objects.filter(image_replaced()).values_list("run", "object__external_id"))


def test_new_proposes_again_for_the_new_photograph_alone(museum, engine):
    propose()
    import_with("other")
    assert propose("--new").status == 0
    assert {one.object.external_id for one in Run.objects.latest("pk").proposals.all()} == {"007"}
    assert propose("--new").status == 2


def test_another_systems_proposals_lapse_too_and_return_with_the_photograph(run):
    import_with("other")
    assert replaced() == {(run.pk, "007")}
    import_with("007")
    assert replaced() == set()


def test_a_photograph_that_is_no_longer_the_first_is_not_replaced(run, museum):
    import_with("other", "007")
    assert museum.holdings.get(external_id="007").views.count() == 2
    assert replaced() == set()


def test_a_score_leaves_them_out_and_says_so(run):
    import_with("other")
    score = as_it_stands(run, None)
    assert {mark.object for mark in score.marks()} == {"1990.1", "1990.10"}
    assert "Proposals that were made on another image, and are left out: 1." in score.about.warnings


def test_the_answer_to_a_question_goes_with_the_photograph(museum, curator, engine, client):
    ask_about(obj := museum.holdings.get(external_id="007"), "Is it glazed?", curator)
    work_off()
    client.force_login(curator)
    assert "Is it glazed?" in client.get(f"/objects/{obj.pk}/").text
    import_with("other")
    assert "Is it glazed?" not in client.get(f"/objects/{obj.pk}/").text


@pytest.mark.parametrize("model", [Proposal, Question])
def test_the_migration_finds_what_stored_answers_were_about(museum, curator, engine, model):
    for seed in ("second", "third", "fourth"):
        propose()
        ask_about(museum.holdings.get(external_id="007"), "Is it glazed?", curator)
        work_off()
        import_with(seed)
    propose()
    assert Import.objects.count() == 4
    shown = dict(model.objects.values_list("pk", "image"))
    model.objects.update(image=None)
    import_module("curatorium.inference.proposals.migrations.0003_fill_image_shown").fill(apps, None)
    assert dict(model.objects.values_list("pk", "image")) == shown and len(set(shown.values())) >= 3


def test_a_snapshot_scores_proposals_on_its_own_images(db):
    kept, changed = ids_in("test", 2)
    museum = make_collection([{"id": name, "origin": "Peru"} for name in (kept, changed)])
    run, before = make_run(museum, {name: {"origin": "Peru"} for name in (kept, changed)}), frozen("source")
    import_with("other", name=changed)
    scores = [command("score", "--run", run.pk, "--snapshot", one.name) for one in (before, frozen("source"))]
    assert [one.json["fields"]["origin"]["n"] for one in scores] == [2, 1]
