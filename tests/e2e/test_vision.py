"""`tutela[vision]`. The tests that need PyTorch use a tiny model with random weights."""

import base64
import json
import os
import subprocess

import pytest
from PIL import Image

import tutela
from harness import python_with, until
from tutela.pictures import jpeg, rgb
from tutela.vision.lessons import Reembedding

TASK = """
name = "sorter"
silent_after_ms = 60000
[roles.sorter]
actions = ["wait", "keep", "drop"]
while_waiting = "wait"
observes.heavy = "bool"
observes.look = { type = "vector", length = 2 }
"""
RED, BLUE = (jpeg(Image.new("RGB", (32, 32), colour)) for colour in ("red", "blue"))
TINY_MODEL = """
from transformers import ViTConfig, ViTImageProcessor, ViTModel

sizes = dict(hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1)
ViTModel(ViTConfig(image_size=32, **sizes), add_pooling_layer=False).save_pretrained("tiny")
ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained("tiny")
"""
EMBED_TWICE = """
import numpy as np
from tutela.vision import Embedder

picture = open("red.jpg", "rb").read()
first, second = (Embedder("tiny")(picture) for _ in range(2))
assert np.array_equal(first, second)
print(first.tolist())
"""


def colour(picture):
    """Stands in for a model."""
    return [value / 255 for value in rgb(picture).getpixel((0, 0))]


def lesson(picture, look=(1, 0), **more):
    shown = {"picture": base64.b64encode(picture).decode()} if picture else {}
    entry = {"state": {"heavy": False, "look": look}, "action": "keep", **shown, **more}
    return json.dumps(entry).encode()


def test_a_hubs_lessons_are_embedded_again_without_teaching_again(rig):
    hub = rig.hub(TASK)
    with tutela.Agent(hub.url, hub.token, rig.path("agent"), timeout=None) as agent:

        def answer(picture, look, action):
            robot, state = agent.robot(action), {"heavy": False, "look": look}
            robot.decide(state, picture=picture)
            receipt = hub.teacher.answer(hub.question(robots=[action], picture=True), action)
            # Until the agent has fitted the answer, the next robot may wait without asking.
            until(lambda: robot.decide(state).revision >= receipt.revision)

        answer(RED, [1, 0], "keep")
        answer(BLUE, [0, 1], "drop")
    hub.teacher.rules.add(tutela.Rule([{"feature": "heavy", "is": True}], never=["keep"]))

    export = rig.run("lessons", "export", "--format", "jsonl", "--data", hub.data).encode()
    again = Reembedding(colour, "look", renamed="view").lines(export.splitlines())
    (rig.folder / "new.jsonl").write_text("".join(again))
    rig.run("lessons", "undo", "--since", 0, "--data", hub.data)
    renamed = TASK.replace("observes.look", 'retired = ["look"]\nobserves.view')
    hub.restart(renamed.replace("length = 2", 'length = 3, before = "nan"'))
    rig.run("lessons", "import", "new.jsonl", "--data", hub.data)

    for picture, action in [(RED, "keep"), (BLUE, "drop")]:
        assert hub.teacher.explain({"heavy": False, "view": colour(picture)}).action == action
    assert [hub.teacher.picture(taught) for taught in hub.teacher.lessons()] == [RED, BLUE]
    assert len(hub.teacher.rules.live()) == 1
    old_model = rig.agent(hub).decide({"heavy": False, "look": [1, 0]})
    assert old_model["status"] == "waiting"


def test_only_the_named_roles_vectors_change():
    export = [lesson(RED, role="a"), lesson(None, None, role="a"), lesson(RED, role="b"), b"\n"]
    lines = Reembedding(colour, "look", renamed="view", role="a").lines(export)
    assert [json.loads(line)["state"] for line in lines] == [
        {"heavy": False, "view": colour(RED)},
        {"heavy": False, "view": None},
        {"heavy": False, "look": [1, 0]},
    ]


def test_a_rule_about_the_vector_gets_its_new_name():
    rule = {"when": [{"feature": "look", "or_unknown": True}], "action": "drop"}
    export = [json.dumps(rule).encode(), lesson(RED)]
    renamed, _ = Reembedding(colour, "look", renamed="view").lines(export)
    assert json.loads(renamed)["when"] == [{"feature": "view", "or_unknown": True}]


def test_a_lesson_without_a_picture_is_left_out_only_on_request():
    again = Reembedding(colour, "look", skip_missing=True)
    assert len(list(again.lines([lesson(RED), lesson(None)]))) == 1
    assert (again.embedded, again.skipped) == (1, 1)


@pytest.mark.parametrize(
    ("feature", "line", "cause"),
    [
        ("look", lesson(None), "line 2: the lesson has no picture"),
        ("look", lesson(b"GIF89a"), "line 2: the picture is not a whole PNG or JPEG"),
        ("look", b"heavy,look,action", "line 2: not a lesson in JSON"),
        ("heavy", lesson(RED), "line 1: the feature `heavy` is not a vector"),
        ("lok", lesson(RED), "no lesson has both a picture and the feature `lok`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_lessons_are_named(feature, line, cause):
    with pytest.raises(tutela.BadInput, match=cause):
        list(Reembedding(colour, feature).lines([lesson(RED), line]))


@pytest.fixture
def python(tmp_path):
    program = python_with("transformers", "TUTELA_VISION_PYTHON")

    def run(*arguments, status=0):
        options = {"cwd": tmp_path, "env": {**os.environ, "HF_HUB_OFFLINE": "1"}, "text": True}
        done = subprocess.run([program, *arguments], capture_output=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


@pytest.mark.slow
def test_a_model_in_a_folder_gives_the_same_vector_at_every_start(python, tmp_path):
    (tmp_path / "red.jpg").write_bytes(RED)
    vector = json.loads(python("-c", TINY_MODEL + EMBED_TWICE))
    assert (len(vector), sum(value**2 for value in vector)) == (8, pytest.approx(1))
    (tmp_path / "old.jsonl").write_bytes(lesson(RED) + b"\n" + lesson(BLUE))
    python("-m", "tutela.vision", "reembed", "tiny", "old.jsonl", "--feature=look", "--out=new")
    red, blue = (json.loads(line)["state"]["look"] for line in (tmp_path / "new").open())
    assert red == pytest.approx(vector, abs=1e-5) != blue


@pytest.mark.slow
def test_a_model_that_cannot_be_fetched_is_named(python):
    error = python("-m", "tutela.vision", "length", "nobody/nothing", status=2)
    assert "error: cannot load the model `nobody/nothing`" in error
