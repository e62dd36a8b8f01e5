import pytest
from django.urls import reverse

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import AuditEntry
from curatorium.core.jobs.models import Job
from curatorium.core.jobs.waiting import wait_for
from curatorium.datasets.snapshots.queries import read_rows
from curatorium.evaluation.training import actions
from curatorium.evaluation.training.comparison import comparisons, summarise
from curatorium.evaluation.training.curve import MOST_POINTS, curve_of
from curatorium.evaluation.training.examples import ExampleFile, examples_in
from curatorium.evaluation.training.models import Answer, Step, Training
from curatorium.evaluation.training.plans import Plan
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import ModelChoice, choose_model
from curatorium.inference.proposals.questions import ask_about
from tests.support.making import command
from tests.support.training import TAUGHT, TESTED, withhold

FORM = {"name": "<b>Ours</b>", "wording": "broad", "method": "lora", "epochs": 3, "batch": 8, "rank": 4}


@pytest.fixture
def finished(snapshot):
    """Better on twenty East Asian objects, and worse on ten African ones."""
    training = actions.start_training("Ours", snapshot, ModelChoice({"model": "a/base"}), Plan(), None)
    examples = examples_in(read_rows(snapshot, "train"), Plan())
    ExampleFile(training.work_folder / "train.jsonl").write(examples, training.held_path)
    outcomes = [("East Asia", "unsure", "correct")] * 20 + [("Africa", "correct", "partial")] * 10
    about = {"training": training, "snapshot": snapshot, "field": "origin", "language": "en"}
    Answer.objects.bulk_create(
        Answer(**about, position=at, external_id=at, region=region, tuned=tuned, outcome=outcome)
        for at, (region, *both) in enumerate([*outcomes, ("Europe", "correct", "failed")])
        for tuned, outcome in enumerate(both)
    )
    Step.objects.bulk_create(Step(training=training, number=at, loss=3 / at) for at in range(1, 201))
    actions.add_result(training)
    training.stage, training.scores = "done", summarise(training)
    training.save()
    Job.objects.update(state="done")
    return training


def change(client, training, what):
    return client.post(reverse("training:change", args=[training.pk]), {"change": what}, follow=True).text


def test_an_admin_starts_pauses_resumes_and_discards(client, admin, snapshot):
    client.force_login(admin)
    given = FORM | {"snapshot": snapshot.pk, "processes": 1, "taught": ["origin"]}
    assert "&lt;b&gt;Ours" in client.post(reverse("training:list"), given, follow=True).text
    training = Training.objects.get()
    assert training.plan == Plan(epochs=3, learning_rate=2e-4, rank=4, fields=["origin"], judge=False)
    again = client.post(reverse("training:list"), given)
    assert again.status_code == 400 and "already a model or a training" in again.text
    assert "has not been scored" in change(client, training, "promote")
    assert "Pause it first" in change(client, training, "discard")
    assert "Resume from the last checkpoint" in change(client, training, "pause")
    assert 'value="pause"' in change(client, training, "resume")
    change(client, training, "pause")
    assert "have been deleted" in change(client, training, "discard") and not Training.objects.exists()
    assert AuditEntry.objects.get(event="deletion").person == admin.username


def test_a_loss_in_one_region_is_not_hidden_by_a_gain_in_all(client, admin, curator, finished):
    (comparison,) = comparisons(finished)
    assert [one.label for one in comparison.worse] == ["Africa"]
    assert (comparison.groups[0][1][0].points, comparison.failed, comparison.unsure) == ("+33.3", 1, [20, 0])
    address = reverse("training:training", args=[finished.pk])
    client.force_login(curator)
    assert client.get(address).status_code == client.post(address + "change/").status_code == 403
    client.force_login(admin)
    assert "Worse than its base on <bdi>Jars</bdi>: Africa." in client.get(address).text
    assert "Delete it first" in change(client, finished, "discard")
    assert choose_model().profile is None
    change(client, finished, "promote")
    assert choose_model().engine["model"] == finished.model


def test_a_model_that_learned_from_a_since_withheld_object_is_not_promoted(client, admin, finished):
    withhold(TAUGHT[1])
    client.force_login(admin)
    assert "cannot be promoted" in client.get(reverse("training:training", args=[finished.pk])).text
    result = command("train", "--promote", "Ours")
    assert result.status == 2 and TAUGHT[1]["id"] in result.json["error"] and choose_model().profile is None


def test_a_model_answers_nothing_while_an_object_that_it_learned_is_withheld(finished, engine, admin):
    finished.model_folder.mkdir(parents=True)
    run = ("propose", "--collection", "Jars", "--memory", "off", "--model")
    withhold(TAUGHT[1])
    for model in ("Ours", finished.model_folder):
        result = command(*run, model)
        assert result.status == 2 and "has since been withheld" in result.json["error"]
    Profile.objects.filter(name="Ours").update(is_default=True)
    question = ask_about(Object.objects.get(external_id=TAUGHT[0]["id"]), "What is it?", admin)
    wait_for(question.job, "Asking")
    assert "has since been withheld" in question.job.error and not engine.requests
    Object.objects.update(withheld=False)
    withhold(TESTED[0])  # which it never saw
    assert command(*run, "Ours").status == 0 and engine.requests


def test_a_change_that_chance_explains_among_many_regions_is_not_called_one(finished):
    outcomes = [("Africa", "correct", "incorrect")] * 6
    about = {"training": finished, "snapshot": finished.snapshot, "field": "origin"}

    def worse(outcomes):
        finished.answers.all().delete()
        Answer.objects.bulk_create(
            Answer(**about, position=at, external_id=at, region=region, tuned=tuned, outcome=outcome)
            for at, (region, *both) in enumerate(outcomes)
            for tuned, outcome in enumerate(both)
        )
        finished.scores = summarise(finished)
        return [one.label for one in comparisons(finished)[0].worse]

    assert "Africa" in worse(outcomes)
    assert "Africa" not in worse(
        outcomes + [(region, "incorrect", "correct") for region in ("Europe", "Oceania")]
    )


def test_a_long_curve_is_averaged_into_stretches(finished):
    points = curve_of(finished).points
    assert len(points) <= MOST_POINTS and (points[0].step, points[-1].step) == (4, 200)
    assert points[0].loss == pytest.approx((3 + 1.5 + 1 + 0.75) / 4)


def test_the_command_says_what_is_wrong_and_starts_nothing(snapshot):
    Profile.objects.create(name="Remote", engine={"model": "m", "base_url": "http://127.0.0.1:8128/v1"})
    Profile.objects.create(name="Small", engine={"model": "a/base", "four_bit": True})
    for arguments, words in (
        ("--snapshot Absent", "no snapshot called"),
        ("--snapshot Jars --model Remote", "runs on a server"),
        ("--snapshot Jars --model Small --method full", "cannot learn"),
        ("--snapshot Jars --name Small", "already a model"),
        ("--snapshot Jars --learning-rate nan", "between 0 and 1"),
        ("--snapshot Jars --batch 1 --processes 2", "cannot be shared"),
        ("--snapshot Jars --trust source", "goes with --collection"),
        ("--collection Jars", "less trusted"),
        ("--resume 7", "no training called"),
        ("--resume 7 --epochs 2", "takes no other option"),
    ):
        result = command("train", *arguments.split())
        assert result.status == 2 and words in result.json["error"], arguments
    assert not Training.objects.exists()
