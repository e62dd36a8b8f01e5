"""A community's suggestion, from its page to the curators' desk and the exports."""

import uuid

import pytest
from babel import Locale

from curatorium.catalog.models import Claim, Object, Source
from curatorium.core.errors import Refused, Stale
from curatorium.inference.proposals.queries import runs_of
from curatorium.learning.lessons.corrections import teaching_decisions
from curatorium.review.communities.actions import suggest, take_back
from curatorium.review.communities.queries import outcomes, suggestions_of
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.models import Action, Item, Suggestion
from curatorium.review.queues import QUEUES, suggestions_waiting
from curatorium.review.undo import undo
from curatorium.terms.languages import language_called
from tests.support.communities import new_reviewer, reviewer_of, signed_in
from tests.support.making import command, make_run, make_user, scratch, values, write_table
from tests.support.replacing import replaced, undone
from tests.support.snapshots import files_in

WHY = "My grandmother wove these"


def name(user, obj, wording="Kahu huruhuru"):
    return suggest(user, obj, "title", wording, "Maori", WHY)


def answer(curator, suggestion, action, value="", reply=""):
    obj, proposal = Object.objects.get(pk=suggestion.object_id), suggestion.proposal
    choice = Choice(proposal.field, Action(action), proposal, value, reply=reply)
    return decide(curator, uuid.uuid4().hex, [Sheet(obj.pk, obj.version, [choice], suggestion.item)])


def states(user):
    return [one.state for one in outcomes(suggestions_of(user).order_by("pk"))]


def exported(*formats):
    found = {}
    for format in formats:
        out = scratch() / "out"
        command("export", "--collection", "Museum", "--include-imported", "--format", format, "--out", out)
        found[format] = b"".join(files_in(out.parent).values()).decode(errors="replace")
    return found


def test_a_name_is_no_fact_until_accepted_and_is_then_credited(aroha, curator, objects):
    cloak, formats = objects["cloak"], ("csv", "changes-csv", "jsonl", "linked-art", "llava")
    made = name(aroha, cloak)
    assert name(aroha, cloak) == made and values("cloak", "title") == ["Feather cape"]
    assert not any("Kahu" in text for text in exported(*formats).values())
    viewer = signed_in(make_user("viewer"))
    assert "Kahu" not in viewer.get(f"/objects/{cloak.pk}/").text
    assert not runs_of(None).exists() and suggestions_waiting(curator) == 1

    submission = answer(curator, made, "accept")
    old, new = cloak.claims.filter(field="title", current=True)
    assert (old.wording, old.confirmed) == ("Feather cape", False)
    assert (new.wording, new.language, new.confirmed) == ("Kahu huruhuru", "mi", True)
    assert new.source.description == f"Suggested by Ngāti Awa, accepted by {curator}"
    texts = exported(*formats)
    assert [one for one in formats[:4] if "Ngāti Awa" not in texts[one]] == []
    assert not any(WHY in text or "Aroha" in text for text in texts.values())
    page = viewer.get(f"/objects/{cloak.pk}/").text
    assert "Suggested by Aroha for Ngāti Awa" in page and WHY not in page
    assert WHY in signed_in(curator).get(f"/objects/{cloak.pk}/").text
    assert not teaching_decisions().exists() and submission.decisions.get().proposal_right is None
    assert states(aroha) == ["accepted"] and suggestions_waiting(curator) == 0

    undo(curator, submission)
    assert values("cloak", "title") == ["Feather cape"] and states(aroha) == ["waiting"]
    assert suggestions_waiting(curator) == 1


def test_the_credit_outlasts_a_link_but_is_not_given_to_other_words(aroha, curator, objects):
    cloak, formats = objects["cloak"], ("csv", "changes-csv", "jsonl", "linked-art")
    answer(curator, name(aroha, cloak), "accept")

    def credits():
        pages = [signed_in(curator).get(f"/objects/{cloak.pk}/").text.partition("</dl>")[0]]
        (outcome,) = outcomes(suggestions_of(aroha))
        return {"Ngāti Awa" in text for text in (*exported(*formats).values(), *pages)}, outcome.has_changed

    replaced(curator, "Kahu huruhuru", "Kahu huruhuru", field="title", identifier="aat 300046143")
    assert credits() == ({True}, False)
    made = replaced(curator, "Kahu huruhuru", "Cloak", field="title")
    assert credits() == ({False}, True)
    undone(curator, made)
    assert credits() == ({True}, False)


def test_a_correction_replaces_only_the_value_that_it_names(aroha, curator, objects):
    cloak = objects["cloak"]
    answer(curator, name(aroha, cloak), "accept")
    made = suggest(aroha, cloak, "title", "Feather cloke", "English", WHY, replaces="Feather cape")
    answer(curator, made, "correct", "Feather cloak", reply="A slip of the pen")
    assert values("cloak", "title") == ["Feather cloak", "Kahu huruhuru"]
    claim = Claim.objects.get(wording="Feather cloak")
    assert (claim.source.kind, claim.language, claim.citation) == ("amended", "en", "Ngāti Awa")
    page = signed_in(aroha).get(f"/community/objects/{cloak.pk}/").text
    assert "Recorded as “Feather cloak”" in page and "A slip of the pen" in page
    with pytest.raises(Stale, match="has changed"):
        suggest(aroha, cloak, "title", "Cloak", "en", WHY, replaces="Feather cape")

    # An import does not take it away, and the community is told if a curator does.
    command("import", write_table([{"id": "cloak", "title": "Cape"}], images=False), "--collection", "Museum")
    assert values("cloak", "title") == ["Feather cloak", "Kahu huruhuru"]
    version = Object.objects.get(pk=cloak.pk).version
    decide(curator, "edit", [Sheet(cloak.pk, version, [Choice("title", Action.CORRECT, value="Cape")])])
    assert [one.has_changed for one in outcomes(suggestions_of(aroha))] == [True, True]


def test_accepting_a_name_confirms_no_guess_beside_it(aroha, curator, objects):
    guess = Source.objects.create(kind="policy", name="A model")
    Claim.objects.create(object=objects["mask"], field="creator", wording="Picasso", source=guess)
    answer(curator, suggest(aroha, objects["mask"], "creator", "Wepiha Apanui", "mi", WHY), "accept")
    assert values("mask", "creator") == ["Wepiha Apanui"]


def test_declining_needs_a_reply_and_stays_between_them(aroha, curator, objects):
    made = name(aroha, objects["cloak"])
    for action in ("reject", "keep", "leave", "cannot_tell"):
        with pytest.raises(Refused):
            answer(curator, made, action, reply=" ")
    answer(curator, made, "reject", reply="That is another cloak")
    assert values("cloak", "title") == ["Feather cape"] and states(aroha) == ["declined"]
    assert "That is another cloak" in signed_in(aroha).get("/community/suggestions/").text
    stranger = signed_in(new_reviewer(Object.objects.all()))
    for page in (
        signed_in(make_user("annotator")).get(f"/objects/{made.object_id}/"),
        stranger.get(f"/community/objects/{made.object_id}/"),
        stranger.get("/community/suggestions/"),
    ):
        assert page.status_code == 200
        assert not any(word in page.text for word in ("Kahu", "another cloak", "Aroha", "Ngāti", WHY))
    answer(curator, made, "accept")  # a change of mind
    with pytest.raises(Stale, match="has been accepted"):
        answer(curator, made, "reject", reply="No")


def test_suggestions_go_first_on_the_desk_and_in_the_api(aroha, curator, objects, api):
    run = make_run(objects["mask"].collection, {"mask": {"origin": "Peru"}})
    first, second = name(aroha, objects["cloak"]), name(aroha, objects["cloak"], "Kākahu")
    desk = signed_in(curator)
    assert "Suggestions from communities" in desk.get("/").text
    assert desk.get("/review/").url == f"/review/{first.item_id}/"
    page = desk.get(f"/review/{first.item_id}/").text
    assert WHY in page and "accept_all" not in page and "model-text" not in page.split('id="sheet"')[1]
    assert not QUEUES["source"].select(Item.objects.all(), curator).exists()
    form = {"version": first.object.version, "request_key": "a", "part": "first", "reply-title": "Sorry"}
    assert desk.post(f"/review/{first.item_id}/", form | {"accept_all": ""}).status_code == 400
    assert desk.post(f"/review/{first.item_id}/", form | {"action-title": "reject"}).status_code == 302

    script = api(curator)
    served = script.post("/api/v1/review/next/").json()
    assert (served["item"], served["suggestion"]["community"]) == (second.item_id, "Ngāti Awa")
    decisions = [{"proposal": second.proposal_id, "action": "accept", "reply": "Thank you"}]
    body = {"version": served["version"], "request_key": "b", "decisions": decisions}
    assert script.post(f"/api/v1/review/{second.item_id}/decide/", body).status_code == 201
    listed = script.get("/api/v1/suggestions/").json()["results"]
    assert [(one["state"], one["reply"]) for one in listed] == [
        ("declined", "Sorry"),
        ("accepted", "Thank you"),
    ]
    assert script.post("/api/v1/review/next/").json()["item"] == run.items.get().pk


def test_taking_back_is_for_its_author_until_it_is_answered(aroha, community, curator, objects):
    made = name(aroha, objects["cloak"])
    path, form = f"/community/objects/{made.object_id}/", {"do": "take_back", "suggestion": made.pk}
    assert signed_in(reviewer_of(community)).post(path, form).status_code == 404
    assert signed_in(aroha).post(path, form).status_code == 302
    with pytest.raises(Stale, match="taken this suggestion back"):
        answer(curator, made, "accept")
    desk = signed_in(curator)
    assert suggestions_waiting(curator) == 0 and desk.get("/review/").status_code == 200
    for page in (f"/objects/{made.object_id}/", f"/review/{made.item_id}/", "/communities/"):
        assert "Kahu" not in desk.get(page).text
    answer(curator, again := name(aroha, objects["cloak"]), "accept")
    with pytest.raises(Stale):
        take_back(aroha, again)


@pytest.mark.parametrize(
    "wrong", [{"wording": " "}, {"wording": "Mask"}, {"language": ""}, {"about": "id"}, {"about": "title:0"}]
)
def test_a_refused_suggestion_keeps_what_was_typed(aroha, objects, wrong):
    form = {"do": "suggest", "about": "title", "wording": "Koruru", "language": "mi", "reason": "<b>\0Why"}
    page = signed_in(aroha).post(f"/community/objects/{objects['mask'].pk}/", form | wrong)
    assert page.status_code == 400 and "&lt;b&gt;" in page.text and not Suggestion.objects.exists()


def test_withdrawing_the_import_keeps_an_object_with_a_suggestion(aroha, objects):
    name(aroha, objects["cloak"])
    reasons = command("withdraw", objects["cloak"].collection.imports.get().pk).json["reasons"]
    assert "a community has made a suggestion" in reasons[0] and states(aroha) == ["waiting"]


@pytest.mark.any_database
def test_no_language_is_refused_or_mistaken_for_another():
    codes = {"Māori": "mi", "maori": "mi", "MI": "mi", "hai": "hai", "kwk": "kwk", "Haida": "hai"}
    codes |= {"gallois": "cy", "Zia": "mis", "Yolŋu Matha": "mis", "?": "mis", "pt-BR": "pt-br"}
    assert {typed: language_called(typed, Locale("fr")) for typed in codes} == codes


def test_a_language_without_a_code_keeps_its_name(aroha, curator, objects):
    answer(curator, suggest(aroha, objects["mask"], "title", "Bäthi", "Yolŋu Matha", WHY), "accept")
    claim = Claim.objects.get(wording="Bäthi")
    assert (claim.language, claim.citation) == ("mis", "Ngāti Awa (Yolŋu Matha)")


def test_comments_reach_only_those_whom_they_are_for(aroha, community, curator, objects):
    pk, desk, own = objects["mask"].pk, signed_in(curator), signed_in(aroha)
    own.post(f"/community/objects/{pk}/", {"do": "comment", "comment": "From us"})
    desk.post(f"/objects/{pk}/comment/", {"comment": "Among staff"})
    assert "Comments from communities" in desk.get("/").text
    desk.post(f"/objects/{pk}/comment/", {"comment": "Our answer", "community": community.pk})
    assert "Comments from communities" not in desk.get("/").text
    annotator = signed_in(make_user("annotator"))
    assert (
        annotator.post(f"/objects/{pk}/comment/", {"comment": "Hi", "community": community.pk}).status_code
        == 403
    )

    def read(client, path):
        return [said for said in ("From us", "Among staff", "Our answer") if said in client.get(path).text]

    assert read(own, f"/community/objects/{pk}/") == read(desk, "/communities/") == ["From us", "Our answer"]
    assert read(annotator, f"/objects/{pk}/") == ["Among staff"] and len(read(desk, f"/objects/{pk}/")) == 3
    assert read(signed_in(new_reviewer(Object.objects.all())), f"/community/objects/{pk}/") == []
