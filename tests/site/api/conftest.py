import pytest


@pytest.fixture
def script(api):
    """`script(user)("POST runs/", 202, collection="Museum")` checks the status, and gives the reply."""

    def of(user):
        client = api(user)

        def call(route, status=200, /, **given):
            method, path = route.split()
            has_files = "files" in given or "file" in given
            options = {} if method == "GET" else {"format": "multipart" if has_files else "json"}
            reply = getattr(client, method.lower())(f"/api/v1/{path}", given or None, **options)
            assert reply.status_code == status, reply.content
            return reply.json() if reply.get("Content-Type") == "application/json" else b"".join(reply)

        return call

    return of
