import re
import socket

import pytest
from fastapi.testclient import TestClient

from app.api.application import create_app
from app.api.calls import _POLICIES
from app.api.server import listen
from app.errors import InvalidInput, Unavailable
from app.service import Service
from app.settings import Settings

FULL, READ = "full-key-0123456789", "read-key-0123456789"
ONLY_ASK = {"/answer", "/answer/batch", "/retrieve", "/select", "/extract", "/rerank", "/generate-qa"}


def client_of(demo_service, **settings):
    service = Service(Settings(**settings))
    service.library, service._answerer = demo_service.library, demo_service.answerer
    return TestClient(create_app(service))


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def keyed(demo_service):
    return client_of(demo_service, api_key=f"{FULL}\n", read_key=READ)


def test_every_call_but_the_probes_needs_a_key_and_the_read_key_changes_nothing(keyed):
    document = keyed.get("/openapi.json").json()
    assert document["components"]["securitySchemes"] == {"key": {"type": "http", "scheme": "bearer"}}
    for route, operations in document["paths"].items():
        for method, operation in operations.items():
            path, is_open = re.sub(r"{\w+}", "absent", route), route in ("/health", "/ready")
            assert ("security" not in operation) == is_open
            assert keyed.request(method, path).status_code == (200 if is_open else 401), route
            changes = method != "get" and route not in ONLY_ASK
            assert (keyed.request(method, path, headers=bearer(READ)).status_code == 403) == changes, route
            assert keyed.request(method, path, headers=bearer(FULL)).status_code not in (401, 403), route
    listed = {f"{method.upper()} {route}" for route, operations in document["paths"].items() for method in operations}
    assert set(_POLICIES) - listed == {"GET /", "GET /docs", "GET /openapi.json"}


def test_the_page_and_swagger_load_without_a_key(keyed):
    for page in ("/", "/docs"):
        links = re.findall(r'(?:src|href)="([^"#]*static[^"]+)"', keyed.get(page).text)
        assert links and {keyed.get(link).status_code for link in links} == {200}


@pytest.mark.parametrize(
    ("header", "code"),
    [
        (b"", "key_required"),
        (FULL.encode(), "key_required"),
        (b"Bearer ", "key_required"),
        (b"Bearer " + FULL[:-1].encode(), "wrong_key"),
        (b"Bearer \xc3\xa9", "wrong_key"),
    ],
)
def test_a_missing_or_wrong_key_is_named(keyed, header, code):
    response = keyed.get("/collections", headers={"authorization": header})
    assert (response.status_code, response.json()["code"], response.headers["www-authenticate"]) == (
        401,
        code,
        "Bearer",
    )


@pytest.mark.parametrize(
    "path", ["/collections/", "//collections", "/static/%2e%2e/api/keys.py", "/health/%2e%2e/jobs"]
)
def test_no_other_spelling_of_a_path_gets_past_the_key(keyed, path):
    assert keyed.get(f"http://testserver{path}").status_code in (401, 404)
    assert keyed.head("/collections").status_code == 401


@pytest.mark.parametrize("keys", [{"api_key": " "}, {"api_key": "clé-secrète"}, {"api_key": FULL, "read_key": FULL}])
def test_an_unusable_key_stops_the_start_and_is_not_repeated(keys):
    with pytest.raises(InvalidInput, match=r"MEDSPAN_(API|READ)_KEY") as refusal:
        Settings(**keys)
    assert FULL not in str(refusal.value) and "secr" not in str(refusal.value)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_another_address_needs_a_key(host, monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: socket.socket())  # bound to nothing
    with pytest.raises(InvalidInput, match="MEDSPAN_API_KEY"):
        listen(host, 0, Settings())
    with listen(host, 0, Settings(api_key=FULL)) as listener:
        assert listener.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0, Settings()) as first, pytest.raises(Unavailable, match="--port"):
        listen("127.0.0.1", first.getsockname()[1], Settings())


@pytest.mark.parametrize(
    ("settings", "headers", "status"),
    [
        ({}, {"host": "127.0.0.1:8000"}, 200),
        ({}, {"host": "[::1]:8000"}, 200),
        ({}, {"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),
        ({}, {"host": "rebound.example:8000", "sec-fetch-site": "same-origin"}, 403),
        ({}, {"host": "localhost.example"}, 403),
        ({}, {"host": "localhost:8000", "origin": "https://other.example"}, 403),
        ({}, {"host": "localhost:8000", "origin": "http://localhost:9000"}, 403),
        ({}, {"host": "localhost:8000", "origin": "null"}, 403),
        ({}, {"host": "localhost:8000", "sec-fetch-site": "cross-site"}, 403),
        ({"allowed_hosts": "a.example, https://QA.example/"}, {"host": "qa.example:8443"}, 200),
        ({"allowed_hosts": "qa.example"}, {"host": "127.0.0.1", "origin": "https://qa.example"}, 200),
        ({"api_key": FULL}, {"host": "qa.example", "origin": "https://qa.example"}, 200),
        ({"api_key": FULL}, {"host": "qa.example", "origin": "https://other.example"}, 403),
        ({"api_key": FULL, "allowed_hosts": "qa.example"}, {"host": "other.example"}, 403),
    ],
)
def test_other_sites_pages_are_refused(demo_service, settings, headers, status):
    assert client_of(demo_service, **settings).get("/collections", headers=headers | bearer(FULL)).status_code == status


def test_another_site_may_link_to_the_page(demo_client):
    assert demo_client.get("/", headers={"sec-fetch-site": "cross-site"}).status_code == 200


@pytest.mark.parametrize("generator", ["/tmp", "../flan-t5-questions", "~", "google/flan-t5-small"])
def test_a_request_cannot_name_a_path_or_a_hub_model(demo_client, generator):
    for path, body in [("/generate-qa", {"passages": []}), ("/collections/demo/qa-pairs", {})]:
        assert demo_client.post(path, json=body | {"generator": generator}).json()["code"] == "unknown_generator"


def test_ready_does_not_tell_a_stranger_where_the_engines_are(keyed, demo_service, monkeypatch):
    def down():
        raise Unavailable("database_unavailable", "Cannot use PostgreSQL at db.internal.")

    monkeypatch.setattr(demo_service.library, "check", down)
    response = keyed.get("/ready")
    assert (response.status_code, response.json()["code"]) == (503, "database_unavailable")
    assert "db.internal" not in response.text


def test_no_site_may_frame_swagger(keyed):
    assert keyed.get("/docs").headers["x-frame-options"] == "DENY"


def test_a_jobs_address_has_the_proxys_prefix(live):
    server = live(root_path="/qa/")
    server.client.post("/collections/c/documents", json={"documents": [{"text": "Kept."}]})
    response = server.client.post("/collections/c/evidence-tables", json={"questions": ["Aim"]})
    assert response.headers["location"] == f"/qa/jobs/{response.json()['id']}"
