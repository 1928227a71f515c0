"""The Gymnasium and PettingZoo adapters. CartPole is among the examples."""

import io
import statistics
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from mpe2 import simple_speaker_listener_v4
from pettingzoo import ParallelEnv
from PIL import Image

import tutela.pettingzoo
from harness import until
from tutela.gymnasium import Adapter

pytestmark = pytest.mark.usefixtures("environment")


class Line(gymnasium.Env):
    """A walk from -1 to 2, in which neither space starts at 0. It notes each call."""

    observation_space = spaces.Discrete(4, start=-1)
    action_space = spaces.Discrete(3, start=-1)
    render_mode = "rgb_array"

    def __init__(self, mask=None):
        self.calls, self.info = [], {} if mask is None else {"action_mask": np.int8(mask)}

    def reset(self, *, seed=None, options=None):
        self.calls.append("reset")
        self.place = -1
        return np.int64(self.place), self.info

    def step(self, action):
        assert self.action_space.contains(action)
        self.calls.append(action)
        self.place = max(-1, self.place + action)
        return np.int64(self.place), np.float32(1), np.bool_(self.place == 2), False, self.info

    def render(self):
        return np.full((600, 1200, 3), (self.place + 1) * 50, dtype=np.uint8)


def test_spaces_may_start_anywhere_and_values_be_numpy_scalars(tmp_path):
    env = Line()
    with Adapter(env, data=tmp_path) as adapter:
        adapter.teach(lambda place: np.int64(1), episodes=2)
        taught = [(it.state["observation"], it.action) for it in adapter.hub.teacher.lessons()]
        assert taught == [("-1", "1"), ("0", "1"), ("1", "1")]
    with Adapter(env, data=tmp_path) as adapter:
        [episode] = adapter.run([7])
    assert (episode.steps, episode.unsure, episode.reward) == (3, 0, 3)


def test_with_no_teacher_an_unsure_robot_does_its_waiting_action_and_steps_on(tmp_path):
    env = Line()
    options = {"actions": ["back", "stay", "on"], "while_waiting": "stay"}
    with Adapter(env, data=tmp_path, **options) as adapter:
        [episode] = adapter.run([0], steps=3)
    assert (env.calls, episode.unsure) == (["reset", 0, 0, 0], 3)


def test_with_a_gap_lessons_are_spread_and_the_robot_guesses_between_them(tmp_path):
    env = Line()
    with Adapter(env, data=tmp_path) as adapter:
        adapter.teach(lambda place: 1, episodes=1, gap=2)
        assert [it.state["observation"] for it in adapter.hub.teacher.lessons()] == ["-1", "1"]
    assert env.calls == ["reset", 1, 1, 1]


def test_an_int8_mask_binds_the_waiting_robot_and_the_teacher(tmp_path):
    env = Line(mask=[0, 1, 1])
    with Adapter(env, data=tmp_path) as adapter:
        adapter.run([0], steps=2)
        adapter.teach(lambda place, action_mask: action_mask.nonzero()[0][-1] - 1, episodes=1)
        assert {tuple(it.allowed) for it in adapter.hub.teacher.lessons()} == {("0", "1", "wait")}
        env.info = {"action_mask": np.int8([1, 1, 0])}
        adapter.run([0], guess=True, steps=1)
    assert env.calls == ["reset", 0, 0, "reset", 1, 1, 1, "reset", -1]


def test_an_environment_that_resets_itself_is_never_stepped_across_episodes(tmp_path):
    env = Line()
    with Adapter(gymnasium.wrappers.Autoreset(env), data=tmp_path) as adapter:
        episodes = adapter.teach(lambda place: 1, episodes=2)
    assert env.calls == ["reset", 1, 1, 1] * 2
    assert [(episode.steps, episode.reward) for episode in episodes] == [(3, 3)] * 2


def test_each_episode_is_one_trial_with_its_own_rewards(tmp_path):
    env = gymnasium.wrappers.Autoreset(Line())
    with Adapter(env, settings={"learner": "q", "q": {"explore": 1}}, data=tmp_path) as adapter:
        teacher = adapter.hub.teacher
        teacher.stage("robot", "practise")
        episodes = adapter.run(range(4), steps=12)

        def trials():
            return teacher.request("GET", "/api/trials", robot="robot")["trials"]

        until(lambda: len(trials()) >= 4)
        assert [trial["reward"] for trial in trials()] == [episode.reward for episode in episodes]


@pytest.mark.parametrize(("stage", "lessons"), [("imitate", 0), ("perform", 3)])
def test_a_function_gives_practice_its_start_by_guiding_or_answering(tmp_path, stage, lessons):
    env = Line()
    with Adapter(env, settings={"learner": "q", "q": {"explore": 0}}, data=tmp_path) as adapter:
        adapter.stage(stage)
        adapter.teach(lambda place: 1, episodes=2)
        until(lambda: len(adapter.hub.teacher.request("GET", "/api/trials")["trials"]) == 2)
        adapter.stage("practise")
        adapter.run(range(2))
        assert adapter.hub.teacher.status()["lessons"] == lessons
    assert env.calls == ["reset", 1, 1, 1] * 4


def test_a_person_sees_the_frame_while_the_environment_stands_still(tmp_path):
    env = Line()
    with ThreadPoolExecutor(1) as thread, Adapter(env, data=tmp_path) as adapter:
        playing = thread.submit(adapter.teach, episodes=1)
        person = adapter.hub.teacher
        for step in range(3):
            state = {"observation": str(step - 1)}
            [question] = until(
                lambda state=state: [
                    q for q in person.questions() if q.picture and q.state == state
                ]
            )
            picture = Image.open(io.BytesIO(person.picture(question)))
            assert (picture.size, picture.getpixel((0, 0))) == ((480, 240), (step * 50,) * 3)
            assert env.calls == ["reset", *[1] * step]
            person.answer(question, "1")
        assert playing.result()[0].unsure == 3


class Mixed(gymnasium.Env):
    """One step, in nested spaces with infinite bounds."""

    observation_space = spaces.Dict(
        range=spaces.Box(np.float32([0, -np.inf]), np.float32([5, np.inf])),
        pair=spaces.Tuple([spaces.MultiBinary(2), spaces.MultiDiscrete([2, 3], start=[5, -1])]),
    )
    action_space = spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        self.seen = {"range": np.float32([np.inf, np.inf]), "pair": (np.int8([0, 1]), [6, -1])}
        return self.seen, {}

    def step(self, action):
        self.done = action
        return self.seen, 0.0, True, False, {}


def test_nested_spaces_infinite_bounds_and_named_continuous_actions_work(tmp_path):
    def script(observation):
        assert observation["pair"][1].tolist() == [6, -1]
        return [0.1, 1]

    env = Mixed()
    with Adapter(env, actions={"rest": [0, 0], "push": [0.1, 1]}, data=tmp_path) as adapter:
        adapter.teach(script, lessons=1)
        [lesson] = adapter.hub.teacher.lessons()
    assert lesson.action == "push"
    assert lesson.state == {
        **{"range[0]": 5, "range[1]": None},
        **{"pair.0[0]": False, "pair.0[1]": True, "pair.1[0]": "6", "pair.1[1]": "-1"},
    }
    assert env.action_space.contains(env.done)
    assert env.done[1] == 1


def test_an_environment_that_does_not_fit_is_refused_with_the_way_forward(tmp_path):
    camera = Line()
    camera.observation_space = spaces.Box(0, 255, (96, 96, 3), np.uint8)
    for env, options, cause in [
        (Mixed(), {}, "in `actions`"),
        (Mixed(), {"actions": {"far": [2, 2]}}, "`far` is not in"),
        (Line(), {"actions": ["one"]}, "3 different names"),
        (camera, {}, "at most 1024 features"),
        (gymnasium.make_vec("CartPole-v1", 2), {}, "vector"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Adapter(env, data=tmp_path, **options)
    with pytest.raises(ValueError, match="parallel_env"):
        tutela.pettingzoo.Adapter(simple_speaker_listener_v4.env(), data=tmp_path)


class Once(gymnasium.Env):
    """One step in any action space."""

    observation_space = spaces.Discrete(1)

    def __init__(self, action_space, mask=None):
        self.action_space = action_space
        self.info = {"action_mask": mask}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, self.info

    def step(self, action):
        assert self.action_space.contains(action)
        self.done = action
        return 0, 0.0, True, False, self.info


GRID = spaces.MultiDiscrete([2, 3], start=[0, 1])
PUSH = spaces.Tuple([spaces.Discrete(2), spaces.Box(-1, 1, (2,))])
HAND = spaces.Dict(grip=spaces.MultiBinary(2), lift=spaces.Discrete(2))


@pytest.mark.parametrize(
    ("space", "barred", "free", "mask"),
    [
        (GRID, [0, 1], [0, 3], (np.int8([1, 1]), np.int8([0, 1, 1]))),
        (PUSH, (0, [0, 0]), (1, [0.1, 1]), (np.int8([0, 1]), None)),
        (
            HAND,
            {"grip": [0, 0], "lift": 0},
            {"grip": [1, 0], "lift": 0},
            {"grip": np.int8([1, 2]), "lift": None},
        ),
    ],
)
def test_actions_and_masks_may_have_parts(tmp_path, space, barred, free, mask):
    def script(observation, action_mask):
        space.sample(action_mask)
        return free

    env = Once(space, mask)
    with Adapter(env, actions={"barred": barred, "free": free}, data=tmp_path) as adapter:
        adapter.teach(script, episodes=1)
        [lesson] = adapter.hub.teacher.lessons()
    assert (lesson.action, lesson.allowed) == ("free", ["free", "wait"])
    assert spaces.flatten(space, env.done) == pytest.approx(spaces.flatten(space, free))


def test_a_mask_of_another_form_is_named(tmp_path):
    env = Once(GRID, (np.int8([1, 1]), np.int8([1, 1])))
    cause = r"`action_mask` does not fit MultiDiscrete.*\(3,\)"
    with (
        Adapter(env, actions={"rest": [0, 1]}, data=tmp_path) as adapter,
        pytest.raises(ValueError, match=cause),
    ):
        adapter.run([0])


def test_seeds_may_be_numpys_and_a_teacher_a_policys_predict(tmp_path):
    env = Once(spaces.Discrete(2))
    with Adapter(env, data=tmp_path) as adapter:
        for wrong in [None, 0.7, (1, 1), {"action": 1}]:
            with pytest.raises(ValueError, match="the teacher chose"):
                adapter.teach(lambda _, wrong=wrong: wrong, episodes=1)
        adapter.teach(lambda _: (np.array(1), None), episodes=1, seed=np.int64(3))
        episodes = adapter.run(np.arange(2))
        with pytest.raises(TypeError, match=r"such as \[5\]"):
            adapter.run(5)
    assert [(episode.seed, episode.unsure) for episode in episodes] == [(0, 0), (1, 0)]
    assert env.done == 1


def test_the_owners_token_is_printed_only_to_a_terminal(tmp_path, capsys, monkeypatch):
    with Adapter(Line(), data=tmp_path) as adapter:
        adapter.teach(episodes=0)
        logged = capsys.readouterr().err
        assert adapter.hub.token not in logged
        assert str(tmp_path / "hub.json") in logged
        monkeypatch.setattr("sys.stderr.isatty", lambda: True)
        adapter.teach(episodes=0)
        assert adapter.hub.link in capsys.readouterr().err


class Relay(ParallelEnv):
    """The first runner ends after one step, and the second comes then and runs for two."""

    possible_agents = ("runner_0", "runner_1")

    def observation_space(self, agent):
        return spaces.Dict(observation=spaces.Discrete(2), action_mask=spaces.MultiBinary(2))

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.steps = ["runner_0"], []
        return self.each({"observation": 0, "action_mask": np.int8([0, 1])}), self.each({})

    def step(self, actions):
        self.steps.append(actions)
        self.agents = list({*actions, "runner_1"})
        ends = {agent: agent == "runner_0" or len(self.steps) == 3 for agent in self.agents}
        seen = self.each({"observation": 0, "action_mask": np.int8([0, 1])})
        result = seen, self.each(1), ends, self.each(False), self.each({})
        self.agents = [agent for agent in self.agents if not ends[agent]]
        return result

    def each(self, value):
        return dict.fromkeys(self.agents, value)


def test_robots_may_come_and_go_and_those_of_a_role_pool_their_lessons(tmp_path):
    env = Relay()
    with tutela.pettingzoo.Adapter(env, data=tmp_path) as adapter:
        [episode] = adapter.teach(lambda agent, seen: seen["action_mask"].argmax(), episodes=1)
        assert [(it.role, it.state) for it in adapter.hub.teacher.lessons()] == [
            ("runner", {"observation": "0"})
        ]
    assert env.steps == [{"runner_0": 1}, {"runner_1": 1}, {"runner_1": 1}]
    assert (episode.unsure, episode.rewards["runner_0"]) == (1, 1)


def test_an_environment_must_list_its_possible_agents(tmp_path):
    with pytest.raises(ValueError, match="no `possible_agents`"):
        tutela.pettingzoo.Adapter(ParallelEnv(), data=tmp_path)
    env = Relay()
    env.possible_agents = ["runner_0"]
    with (
        tutela.pettingzoo.Adapter(env, data=tmp_path) as adapter,
        pytest.raises(ValueError, match=r"`runner_1` is not among.*`possible_agents`"),
    ):
        adapter.run([0])


def speak_and_listen(agent, observation):
    if agent == "speaker_0":
        return observation.argmax()
    landmarks, heard = observation[2:8].reshape(3, 2), observation[8:]
    right, up = heard @ landmarks
    if abs(right) > 0.4:
        return 2 if right > 0 else 1
    if abs(up) > 0.4:
        return 4 if up > 0 else 3
    return 0


def scripted_return(env, seed):
    seen, total = env.reset(seed=seed)[0], 0.0
    while env.agents:
        seen, rewards, *_ = env.step({it: speak_and_listen(it, seen[it]) for it in env.agents})
        total += statistics.mean(rewards.values())
    return total


@pytest.mark.slow
def test_a_speaker_and_a_listener_come_within_15_percent_of_their_teachers_return(tmp_path):
    # A listener that is unsure at the start loses its whole episode, so few episodes tell little.
    env, fresh = simple_speaker_listener_v4.parallel_env(), range(10_000, 10_300)
    with tutela.pettingzoo.Adapter(env, data=tmp_path) as adapter:
        adapter.teach(speak_and_listen, episodes=800, steps=8)
        taught = statistics.mean(episode.reward for episode in adapter.run(fresh))
    scripted = statistics.mean(scripted_return(env, seed) for seed in fresh)
    print(f"taught {taught:.2f}, scripted {scripted:.2f}")
    assert taught >= scripted - 0.15 * abs(scripted)
