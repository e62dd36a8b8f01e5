"""Checks that the real lmms-eval runs an exported task, and that its log reads back row for row.

    python -m bench.lmms_round_trip PYTHON_OF_ITS_VENV FOLDER_OF_OBJECTS

A server on 127.0.0.1 stands in for the model. It knows each row by its picture and prompt, and by turns
answers rightly, says nothing, or fails. So a row that reached the wrong object would show.
"""

import argparse
import base64
import io
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

TURNS = ("proposed", "proposed", "abstained", "proposed", "failed")
Document = dict[str, Any]


def curatorium(*arguments: object) -> Any:
    line = [sys.executable, "manage.py", *map(str, arguments), "--json"]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{line}: {done.stdout[-2000:]}{done.stderr[-2000:]}")
    return json.loads(done.stdout)


def glance(file: Any) -> np.ndarray:
    with Image.open(file) as picture:
        return np.asarray(picture.convert("RGB").resize((24, 24)), float)


def serve(task: Path, rows: list[Document]) -> ThreadingHTTPServer:
    pictures = [glance(task / row["image"]) for row in rows]

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            parts = {part["type"]: part for part in request["messages"][-1]["content"]}
            seen = glance(io.BytesIO(base64.b64decode(parts["image_url"]["image_url"]["url"].split(",")[1])))
            asked = [
                at for at, row in enumerate(rows) if row["conversations"][0]["value"] == parts["text"]["text"]
            ]
            at = min(asked, key=lambda at: np.abs(pictures[at] - seen).sum())
            turn = TURNS[at % len(TURNS)]
            text = rows[at]["conversations"][1]["value"] if turn == "proposed" else ""
            reply = {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}
            body = json.dumps(reply).encode()
            self.send_response(400 if turn == "failed" else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def add_pairs(work: Path) -> None:
    """Sixty entities, so that some fall in the test split, each with an open and a lettered question."""
    records = []
    for number in range(1, 61):
        (image := work / f"images/japan/Q{number}_view.jpg").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.random.default_rng(number).integers(0, 255, (6, 6, 3), np.uint8)).resize(
            (96, 72)
        ).save(image)
        for language, texts, more in (
            ("ja", ["この建物はどの都市にありますか？", "大阪にあります。"], {}),
            ("en", ["Which city is this?\nA. Kobe\nB. Osaka\nC. Nara", "B"], {"question_type": "MCQ"}),
        ):
            turns = [{"from": "human", "value": f"<image>\n{texts[0]}"}, {"from": "gpt", "value": texts[1]}]
            about = {"id": f"Q{number}_P131", "image": f"images/japan/{image.name}", "language": language}
            records.append(about | more | {"conversations": turns})
    (work / "pairs.json").write_text(json.dumps(records))
    curatorium("import", work / "pairs.json", "--collection", "Pairs", "--images", work / "images")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="of a venv that has lmms-eval and filelock<4")
    parser.add_argument("objects", help="anything that `import` reads")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work, task = Path(folder), Path(folder, "task")
        os.environ["CURATORIUM_HOME"] = str(work / "home")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        curatorium("import", given.objects, "--collection", "Objects")
        add_pairs(work)
        curatorium(
            "snapshot", "freeze", "check", "--trust=source", "--collection=Objects", "--collection=Pairs"
        )
        curatorium("export", "--snapshot", "check", "--format", "lmms-eval", "--out", task)
        rows = json.loads((task / "test.json").read_text())
        server = serve(task, rows)
        model = f"model=mock,base_url=http://127.0.0.1:{server.server_port}/v1,api_key=none,max_retries=1"
        line = [given.python, "-m", "lmms_eval", "--include_path", task, "--tasks", "curatorium_check"]
        line += [
            "--model",
            "openai",
            "--model_args",
            f"{model},timeout=120,num_concurrent=2,httpx_trust_env=False",
        ]
        offline = {
            "HF_HUB_OFFLINE": "1",
            "HF_HOME": str(work / "hf"),
            "WANDB_MODE": "disabled",
            "PYTHONPATH": "",
        }
        subprocess.run(
            [*line, "--log_samples", "--output_path", "logs"], cwd=work, env=os.environ | offline, check=True
        )
        server.shutdown()
        [log] = work.glob("logs/**/*_samples_curatorium_check.jsonl")
        arrival = curatorium("benchmark", "log", log, "--name", "Mock")
        compare(rows, arrival)


def compare(rows: list[Document], arrival: Document) -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "curatorium.site.settings"
    django.setup()
    from curatorium.inference.proposals.models import Proposal

    read = {(one.object.external_id, str(one.pair_id or one.field)): one for one in Proposal.objects.all()}
    for at, row in enumerate(rows):
        proposal, turn = read[row["external_id"], row["pair"] or row["field"]], TURNS[at % len(TURNS)]
        sent = row["conversations"][1]["value"].strip() if turn == "proposed" else ""
        if proposal.raw_output != sent or (proposal.status == "failed") != (turn == "failed"):
            sys.exit(f"{row['id']} was answered “{sent}”, and read back as “{proposal.raw_output}”.")
    statuses = dict(Counter(one.status for one in read.values()))
    print(
        f"{len(rows)} rows went out, and each came back to its own object: {statuses}, in {arrival['runs']}."
    )


if __name__ == "__main__":
    main()
