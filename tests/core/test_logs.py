import json
import logging
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from curatorium.core.accounts.actions import issue_sign_in_path
from curatorium.core.logs import JsonLines, TextLines, conceal, logging_settings
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model
from curatorium_workers.loaded import spec_of

SECRET = "5ec7e75ec7e75ec7e75ec7e7"


def record_of(text):
    try:
        raise ValueError(text)
    except ValueError:
        made = logging.LogRecord("test", logging.ERROR, "", 1, "Met %s", (text,), sys.exc_info())
    made.facts = {"seen": [text], "count": 2}
    return made


@pytest.mark.parametrize("lines", [TextLines(), JsonLines()])
@pytest.mark.parametrize(
    "shape",
    [
        "Internal Server Error: /sign-in/{}/",
        "/sign-in/?next=%2Fsign-in%2F{}%2F",
        "postgres://me:p@{}@db/museum",
        "redis://:{}@cache",
        "{{'Authorization': 'Token {}'}}",
        "Bearer {}",
        "/v1?api_key={}&page=2",
        "host=db password={}",
        "?X-Amz-Signature={}",
    ],
)
def test_no_secret_is_written(lines, shape):
    line = lines.format(record_of(shape.format(SECRET)))
    assert SECRET not in line and "[hidden]" in line and "ValueError" in line


def test_a_record_is_one_line_of_json():
    conceal("", "short")
    line = JsonLines().format(record_of("a short\nline \ud800 of 北斎"))
    assert "\n" not in line and line.encode()
    assert (
        json.loads(line).items()
        >= {"level": "error", "message": "Met a short\nline \ud800 of 北斎", "count": 2}.items()
    )


def test_a_servers_key_is_hidden_once_it_is_in_use(db):
    Profile.objects.create(
        name="S", engine={"model": "m", "base_url": "http://127.0.0.1:9"}, api_key='odd"key-1'
    )
    spec_of(choose_model("S"))
    assert "key-1" not in JsonLines().format(record_of('It said odd"key-1'))


def test_a_request_is_logged_without_its_link_or_query(curator, client, api, caplog):
    caplog.set_level(logging.INFO, "curatorium")
    caplog.handler.setFormatter(JsonLines())
    client.post(issue_sign_in_path(curator))
    client.get("/objects/", {"q": "private"})
    api(curator).get("/api/v1/objects/")
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert [(line["path"], line["status"], line["user"]) for line in lines] == [
        ("/sign-in/[hidden]/", 302, curator.pk),
        ("/objects/", 200, curator.pk),
        ("/api/v1/objects/", 200, curator.pk),
    ]


@pytest.mark.parametrize("given", [("xml", ""), ("", "loud")])
def test_a_mistyped_setting_is_named(given):
    with pytest.raises(ImproperlyConfigured, match="CURATORIUM_LOG_"):
        logging_settings(*given)
