"""Takes the fields named in its argument through the loop, and prints what it saw. It runs as a program."""

import json
import sys

import django


def main(values):
    from django.core.management import call_command
    from django.test import Client

    from curatorium.core.accounts.actions import issue_token
    from curatorium_workers import engines
    from curatorium_workers.engines.base import Reply
    from tests.support.fixtures import FakeEngine
    from tests.support.making import command, make_collection, make_user
    from tests.support.snapshots import files_in, ids_in, written

    class Knowing(FakeEngine):
        def reply(self, request):
            answers = [answer for name, (*_, answer, _) in values.items() if f"its {name}?" in request.prompt]
            return Reply(answers[0] if answers else "unknown", token_logprobs=(-0.1,))

    engines.open_engine = lambda spec: Knowing()
    call_command("migrate", verbosity=0)
    row = {f"{name} as stated": held for name, (_, held, *_) in values.items()}
    make_collection([{"id": one, **row} for one in ids_in("train", 2)])
    run = command("propose", "--collection", "Museum", "--memory", "off").json["run"]
    assert command("judge", "--run", run).status == 0

    curator = make_user("curator")
    api = Client(headers={"Authorization": f"Token {issue_token(curator)}", "Host": "localhost"})
    item = api.post("/api/v1/review/next/").json()
    proposals = [one for one in item["proposals"] if one["field"] in values]
    api.force_login(curator)
    desk = api.get(f"/review/{item['item']}/").text
    decisions = [
        {"proposal": one["id"], "action": "correct", "value": values[one["field"]][3]} for one in proposals
    ]
    body = {"version": item["version"], "request_key": "k", "decisions": decisions}
    assert api.post(f"/api/v1/review/{item['item']}/decide/", body, "application/json").status_code == 201

    exports = {
        one: written(one, name="out.txt").read_text() for one in ("jsonl", "csv", "changes-csv", "linked-art")
    }
    exports["llava"] = b"".join(files_in(written("llava")).values()).decode(errors="ignore")
    scores = command("score", "--run", run).json["fields"]
    return {
        "imported": item["object"]["fields"],
        "served": {one["field"]: [one["value"], one["verdict"]] for one in proposals},
        "desk": desk,
        "exported": json.loads(exports["jsonl"].splitlines()[0])["fields"],
        "exports": exports,
        "scores": {name: [one["n"], one["accuracy"]] for name, one in scores.items()},
    }


if __name__ == "__main__":
    django.setup()
    print(json.dumps(main(json.loads(sys.argv[1]))))
