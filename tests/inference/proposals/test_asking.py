"""The panel "Ask about this object"."""

import pytest

from curatorium.catalog.models import Claim
from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.working import work
from curatorium.inference.proposals.actions import start_run
from curatorium.inference.proposals.models import Question
from curatorium.inference.proposals.profiles import choose_model
from curatorium.inference.proposals.questions import LONGEST_QUESTION, MOST_WAITING
from curatorium_workers.engines.base import Reply
from tests.support.making import make_user, work_off


@pytest.fixture
def jar(museum, client, curator):
    client.force_login(curator)
    return museum.holdings.get(external_id="1990.1")


def ask(client, obj, text):
    return client.post(f"/objects/{obj.pk}/ask/", {"question": text}, headers={"HX-Request": "true"})


def test_a_question_goes_ahead_of_a_run_and_its_answer_stays_a_guess(client, museum, jar, engine):
    engine.reply = lambda request: Reply("<b>朝鮮</b>\0")
    start_run(museum, museum.holdings.all(), choose_model(), None)
    claims = Claim.objects.count()
    assert "No worker is up" in ask(client, jar, "これは何ですか").text
    work(take(free_chunks("models")))
    assert [(one.prompt, one.system, one.answer_start) for one in engine.requests] == [
        ("これは何ですか", "", "")
    ]
    page = client.get(f"/objects/{jar.pk}/").text
    assert 'class="model-text" dir="auto">&lt;b&gt;朝鮮&lt;/b&gt;' in page
    assert "A guess by" in page and "Trial model" in page
    assert Claim.objects.count() == claims


def test_a_waiting_question_is_sent_again_only_when_it_has_changed(client, jar, engine):
    ask(client, jar, "What?")
    ask(client, jar, "What?")
    poll = f"/questions/{Question.objects.get().pk}/?was=unattended"
    assert client.get(poll).status_code == 204
    work_off()
    assert "Japan" in client.get(poll).text and "hx-get" not in client.get(poll).text


def test_a_failure_is_shown_as_one(client, jar, engine):
    engine.reply = lambda request: Reply("Half an ans", error="Out of memory.")
    ask(client, jar, "What?")
    work_off()
    shown = client.get(f"/questions/{Question.objects.get().pk}/").text
    assert "Failed." in shown and "Out of memory." in shown and "model-text" not in shown


def test_a_withheld_object_never_reaches_the_model(client, museum, jar, engine):
    ask(client, jar, "Before?")
    museum.holdings.update(withheld=True)
    assert client.post(f"/objects/{jar.pk}/ask/", {"question": "After?"}).status_code == 400
    work_off()
    assert engine.requests == []
    assert "/ask/" not in client.get(f"/objects/{jar.pk}/").text
    assert client.get(f"/questions/{Question.objects.get().pk}/").status_code == 404


def test_a_refused_question_keeps_its_typing(client, jar):
    assert "Type a question" in ask(client, jar, " ").text
    assert "x" * 1001 in ask(client, jar, "x" * (LONGEST_QUESTION + 1)).text
    replies = [ask(client, jar, f"Question {number}") for number in range(MOST_WAITING + 1)]
    assert f'value="Question {MOST_WAITING}"' in replies[-1].text and "are waiting" in replies[-1].text
    assert Question.objects.count() == MOST_WAITING


def test_a_viewer_reads_answers_and_an_outsider_does_not(client, jar):
    ask(client, jar, "Who glazed it?")
    viewer = make_user("viewer")
    client.force_login(viewer)
    page = client.get(f"/objects/{jar.pk}/").text
    assert "Who glazed it?" in page and "/ask/" not in page
    viewer.sees_all_collections = False
    viewer.save()
    assert client.get(f"/questions/{Question.objects.get().pk}/").status_code == 404
