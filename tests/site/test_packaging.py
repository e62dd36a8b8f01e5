"""The project as others get it: installed outside the checkout, and described by the compose file."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from curatorium.inference.prompts import LARGE
from curatorium.inference.proposals.models import PANGEA
from curatorium.inference.proposals.servers import SERVERS
from tests.support.needs import ROOT
from tests.support.processes import Installation, eventually, free_port, use_link

pytestmark = pytest.mark.full


def install(source, folder):
    """A new environment that borrows this one's libraries, but not its link to the checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, source], check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_runs_in_french_outside_the_checkout(source, tmp_path, request):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True
        )
    elif not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    else:
        request.getfixturevalue("installation")  # a migrated home, since the wheel's begins empty
    install(next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"), tmp_path / "env")
    site = Installation(tmp_path, "")
    site.program = [str(tmp_path / "env/bin/curatorium")]
    site.env["PATH"] = str(tmp_path / "env/bin")  # without gettext
    french = {"Accept-Language": "fr-FR, fr;q=0.9"}
    try:
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=60, headers=french) as browser:
            started = site.serve("demo", "--limit", 2)
            use_link(browser, started["sign_in"])
            review = f"{started['url']}/review/"
            if source == "wheel":  # pip builds the same wheel from git, so once is enough for the models
                page = eventually(
                    lambda: "model-text" in (text := browser.get(review).text) and text, seconds=600
                )
            else:
                page = browser.get(f"{started['url']}/objects/").text
            assert "Sample: ash glaze vase" in page and '<html lang="fr"' in page and ">Objets</a>" in page
            assert "The site did not answer." in browser.get(f"{started['url']}/language/fr.js").text
            assets = re.findall(r'(?:href|src)="(/(?:static|images)/[^"]+)"', page)
            assert {Path(asset).suffix for asset in assets} >= {".css", ".js", ".jpg"}
            assert {browser.get(started["url"] + asset).status_code for asset in assets} == {200}
    finally:
        site.stop()


@pytest.mark.as_deployed
def test_the_compose_file_is_valid_and_its_commands_run(installation):
    if not shutil.which("docker-compose"):
        pytest.skip("no docker-compose on PATH")
    config = ["docker-compose", "--profile", "gpu", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(config, cwd=ROOT))["services"]
    assert all("healthcheck" in service for service in services.values())
    ours = [services[name] for name in ("web", "file-worker", "model-worker")]
    assert services["gpu-worker"]["command"] == services["model-worker"]["command"]

    port = str(free_port())

    def on_loopback(words):
        return [word.replace("8000", port).replace("0.0.0.0", "127.0.0.1") for word in words]

    env = {**installation.env, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def healthy(service):
        check = on_loopback(service["healthcheck"]["test"][1:])
        return subprocess.run(check, env=env, capture_output=True).returncode == 0

    assert not any(map(healthy, ours))
    for service in ours:
        installation.start(*on_loopback(service["command"]))
    eventually(lambda: all(map(healthy, ours)))


def test_the_vllm_profile_converts_once_and_serves_where_its_ready_profile_looks(tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("no docker-compose on PATH")
    config = ["docker-compose", "--profile", "vllm", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(config, cwd=ROOT))["services"]
    (folder, *flags), ready = services["vllm"]["command"], SERVERS["compose"]
    served = dict(flag.split("=", 1) for flag in flags)
    assert (ready.base_url, ready.model) == (
        f"http://vllm:{served['--port']}/v1",
        served["--served-model-name"],
    )
    assert served["--port"] != "8000" and "ports" not in services["vllm"]
    assert json.loads(served["--limit-mm-per-prompt"]) == {"image": LARGE.views}
    assert int(services["postgres"]["shm_size"]) >= 2**30

    noting = 'curatorium() { echo "$@"; if [ "$1" = convert ]; then mkdir "$3"; fi; }\n'
    script = noting + services["convert"]["command"][0].replace(folder, f"{tmp_path}/out")
    first, second = (
        subprocess.check_output([*services["convert"]["entrypoint"], script], text=True) for _ in "12"
    )
    assert first.startswith(f"convert {PANGEA} {tmp_path}/out\nmodel add") and not second
