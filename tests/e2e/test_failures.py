"""A real robot whose action keeps failing."""

import random

ROVER = """
name = "rover"
silent_after_ms = 60000

[roles.rover]
actions = ["stop", "forward", "back_off"]
while_waiting = "stop"
checks = 0
observes = { front = "number" }
"""


def test_a_stuck_robot_with_a_noisy_reading_asks_and_the_answer_frees_it(rig):
    hub = rig.hub(ROVER)
    for front in range(1, 7):
        taught = hub.teacher.teach({"front": front}, "forward")
    agent = rig.agent(hub)
    noise = random.Random(0)

    def reading():
        return {"front": noise.gauss(2.5, 0.001)}

    assert agent.follow(taught.revision, reading())["do"] == "forward"
    replies = [agent.decide(reading(), failed=True) for _ in range(3)]
    assert [reply["do"] for reply in replies] == ["forward", "forward", "stop"]
    answered = hub.teacher.answer(hub.question(reason="failed"), "back_off")
    while (reply := agent.decide(reading()))["status"] == "waiting":
        assert reply["revision"] < answered.revision
    assert reply["do"] == "back_off"
