"""The API's description, against a validator, a client generator and the hub's real replies."""

import base64
import http.client
import importlib
import io
import json
import subprocess
import sys
import uuid

from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from websockets.sync.client import connect

from harness import DOOR, NOBODY, PATIENCE, VISITOR, until

TASK = f"""{DOOR}
[roles.runner]
actions = ["stand", "run"]
while_waiting = "stand"
learner = "q"
observes = {{ home = "bool" }}
rewards.goal = {{ event = "goal", value = 1 }}
rewards.approach = {{ closer_to = "ball", per_metre = 2 }}
q.pooled = true

[roles.rover]
actions = ["stop", "go"]
while_waiting = "stop"
observes = {{ front = "number" }}
"""
PICTURE = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()


class Api:
    """Calls routes, and checks each request and reply against the description."""

    def __init__(self, hub):
        self.hub = hub
        self.document = hub.teacher.request("GET", "/api/openapi.json")
        paths = self.document["paths"]
        self.operations = {
            f"{method.upper()} {path}": paths[path][method]
            for path in paths
            for method in paths[path]
        }
        self.called = set()

    def check(self, value, content):
        schema = {
            **content["application/json"]["schema"],
            "components": self.document["components"],
        }
        Draft202012Validator(schema).validate(value)

    def call(self, route, body=None, *, status=200, query="", **parameters):
        operation = self.operations[route]
        if isinstance(body, dict):
            self.check(body, operation["requestBody"]["content"])
            body = json.dumps(body)
        method, path = route.format(**parameters).split()
        client = http.client.HTTPConnection("127.0.0.1", self.hub.port, timeout=PATIENCE)
        client.request(method, path + query, body, {"Authorization": f"Bearer {self.hub.token}"})
        response = client.getresponse()
        reply = response.read()
        client.close()
        assert response.status == status, (route, reply)
        content = operation["responses"][str(status) if status < 400 else "default"]["content"]
        kind = response.headers.get_content_type()
        assert kind in content, route
        self.called.add(route)
        if kind != "application/json":
            return reply
        self.check(json.loads(reply), content)
        return json.loads(reply)


def teach_and_undo(api, agent):
    agent.decide(VISITOR, role="porter", picture=PICTURE)
    question = api.hub.question(picture=True)
    api.call("PUT /api/close-calls", {"guess": False})
    api.call("GET /api/questions")
    api.call("POST /api/questions/next", {"seat": str(uuid.uuid4())})
    api.call("GET /api/questions/{id}/picture", id=question.id)
    lesson, id = {"role": "porter", "state": VISITOR, "action": "open"}, uuid.uuid4()
    api.call("PUT /api/lessons/{id}", lesson, id=id, status=201)
    api.call("PUT /api/lessons/{id}", lesson, id=id)
    api.call("PUT /api/lessons/{id}", {**lesson, "action": "ring"}, id=uuid.uuid4(), status=409)
    api.call("GET /api/lessons/{id}", id=id)
    api.call("GET /api/lessons/{id}/picture", id=id)
    api.call("PUT /api/confirmations/{id}", {"lesson": str(id)}, id=uuid.uuid4(), status=201)
    undone = api.call("DELETE /api/lessons/{id}", id=id)
    api.call("GET /api/standings", query=f"?ids={id}")
    api.call("POST /api/history/{revision}/undo", revision=undone["revision"])
    api.call("POST /api/undo", {"since": 0})
    api.call("POST /api/imports", b"front,action\n1,go\n1,stop\n2,go\n", query="?role=rover")
    api.call("GET /api/export", query="?format=jsonl")
    api.call("POST /api/explain", {"role": "rover", "state": {"front": 2}})
    api.call("POST /api/policy", {"role": "rover", "x": "front"})
    api.call("POST /api/policy", {"role": "porter"})


def write_rules(api, agent):
    agent.decide({"front": 3}, "r3", role="rover")
    api.call("GET /api/rules/suggested", query=f"?question={api.hub.question(role='rover').id}")
    rule = {"role": "rover", "when": [{"feature": "front", "outside": [0, 9]}], "action": "stop"}
    id = uuid.uuid4()
    api.call("PUT /api/rules/{id}", rule, id=id, query="?dry_run=true")
    api.call("PUT /api/rules/{id}", rule, id=id, status=201)
    api.call("PUT /api/rules/{id}", rule, id=id)
    api.call("PUT /api/rules/{id}/place", {"before": None}, id=id)
    api.call("GET /api/rules/{id}", id=id)
    api.call("GET /api/rules")
    api.call("DELETE /api/rules/{id}", id=id)


def disagree(api, agent):
    api.hub.teacher.teach(NOBODY, "close", role="porter")
    agent.decide(NOBODY, role="porter", did="ring", outcomes={"visits": 1})
    until(lambda: api.call("GET /api/shadow")["groups"])
    api.call("DELETE /api/shadow")


def practise(api, agent):
    def step(**line):
        return agent.decide({"home": False}, "r2", role="runner", team="t", **line)

    step()
    api.hub.await_robots("r2")
    poses = {"r2": {"x": 0, "y": 0, "heading": 0}, "ball": {"x": 1, "y": 0}}
    api.call("POST /api/tracking", {"team": "t", "frame": str(uuid.uuid4()), "poses": poses})
    until(lambda: api.call("GET /api/robots/{name}", name="r2")["tracking"])
    api.call("PUT /api/robots/{name}/guide", {"action": "run", "for_ms": 600_000}, name="r2")
    step()
    step(reward=1, end="terminated")
    [trial] = until(lambda: api.call("GET /api/trials")["trials"])
    api.call("GET /api/trials/{id}/trajectory", id=trial["id"])
    api.call("GET /api/robots/{name}/q", name="r2")
    api.call("PUT /api/robots/{name}/q", {"trial": trial["id"]}, name="r2")
    api.call("DELETE /api/trials/{id}", id=trial["id"])
    api.call("POST /api/trials/{id}/redo", id=trial["id"])
    api.call("PUT /api/stage", {"stage": "practise"})
    agent.expect({"status": "acting"}, {"home": True}, "r3", role="runner")
    agent.decide({"home": True}, "r3", role="runner", reward=1, end="terminated")
    until(lambda: api.call("GET /api/pool")["q"])
    api.call("DELETE /api/robots/{name}/share", name="r3")
    api.call("PUT /api/robots/{name}/share", name="r3")
    api.call("GET /api/practice")
    api.call("PUT /api/robots/{name}/demonstration", {"on": True}, name="r2")
    api.call("GET /api/showings")
    api.call("DELETE /api/robots/{name}", name="r2")


def take_back(api, rig):
    other = rig.hub(TASK)
    agent = rig.agent(other)
    agent.decide(VISITOR, role="porter")
    agent.kill()
    rig.agent(api.hub, data=agent.data)
    [missing] = until(lambda: api.call("GET /api/status")["missing"])
    api.call("POST /api/missing/{id}", {"choice": "take_back"}, id=missing["id"])


def test_every_routes_real_reply_fits_the_description(rig):
    hub = rig.hub(TASK)
    api, agent = Api(hub), rig.agent(hub)
    validate(api.document)
    teach_and_undo(api, agent)
    write_rules(api, agent)
    disagree(api, agent)
    practise(api, agent)
    take_back(api, rig)
    api.call("PUT /api/pause", {"paused": True})
    sockets = {"GET /api/live", "GET /api/link"}
    for route in api.operations.keys() - sockets - {"GET /api/rules/suggested"}:
        if route.startswith("GET") and "{" not in route:
            api.call(route)
    headers = {"Authorization": f"Bearer {hub.token}"}
    with connect(f"ws{hub.url[4:]}/api/live", additional_headers=headers, proxy=None) as feed:
        snapshot = api.operations["GET /api/live"]["responses"]["101"]["content"]
        api.check(json.loads(feed.recv()), snapshot)
    assert api.operations.keys() - sockets - api.called == set(), "call these in this test"


def test_a_generated_client_has_every_route_and_works(rig, monkeypatch):
    hub = rig.hub(TASK)
    (rig.folder / "api.json").write_text(json.dumps(Api(hub).document))
    (rig.folder / "config.json").write_text('{"post_hooks": []}')
    generate = "generate --path api.json --config config.json --meta none --fail-on-warning"
    command = [sys.executable, "-m", "openapi_python_client", *generate.split()]
    subprocess.run([*command, "--output-path", "generated"], cwd=rig.folder, check=True)
    monkeypatch.syspath_prepend(rig.folder)
    for path in rig.folder.glob("generated/api/*/*.py"):
        importlib.import_module(f"generated.api.{path.parent.name}.{path.stem}")
    from generated import AuthenticatedClient, api, models, types

    rig.agent(hub).decide(VISITOR, role="porter", picture=PICTURE)
    hub.question(picture=True)
    with AuthenticatedClient(hub.url, hub.token, httpx_args={"trust_env": False}) as client:
        task = api.status.task.sync(client=client)
        assert task.roles["porter"].features[1].values == ["red", "green"]
        [question] = api.questions.questions.sync(client=client).questions
        picture = api.questions.picture.sync(question.id, client=client)
        assert picture.payload.read() == base64.b64decode(PICTURE)
        id = uuid.uuid4()
        lesson = models.Lesson(role=question.role, state=question.state, action="open")
        assert api.lessons.teach.sync(id, client=client, body=lesson).id == id
        assert api.lessons.lesson.sync(id, client=client).standing == "live"
        line = json.dumps({"role": "porter", "state": NOBODY, "action": "close"})
        file = types.File(io.BytesIO(line.encode()))
        assert api.files.import_.sync(client=client, body=file).added == 1
        assert "close" in api.export.export.sync(client=client)
        assert api.status.status.sync(client=client).lessons == 2
        assert api.lessons.lesson.sync(uuid.uuid4(), client=client).error.code == "not_found"
