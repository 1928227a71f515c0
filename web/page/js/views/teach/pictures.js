// What the card shows of the world: the robot's own picture, or its scene in a built-in world.

/** @import { Session } from "../../model/session.js" */
/** @import { Card } from "../../logic/question-card.js" */
/** @import { Question, RobotDetail } from "../../types.js" */

import { Remote } from "../../model/remote.js";
import { Watch } from "../../model/watch.js";
import { sameState } from "../../logic/state.js";
import { liveScene, questionScene } from "../../scenes/index.js";
import { photoFrame } from "../../ui/photo.js";

/** @param {Session} session */
export function pictures(session) {
  const watch = new Watch(session);
  const frame = photoFrame();
  let url = "";
  /** @type {Remote<string, string>} */
  const photo = new Remote(async (id) => {
    const file = await session.api.download(`questions/${encodeURIComponent(id)}/picture`);
    URL.revokeObjectURL(url);
    return (url = URL.createObjectURL(file));
  });
  /** @type {{id: string, detail: RobotDetail} | undefined} */
  let kept;
  /** As last seen, since a question whose robot has moved on names none to ask. @type {string | undefined} */
  let world;

  /** Only what the robot saw while it was in the question's state. @param {Question} question */
  function scene(question) {
    const [name] = question.robots;
    const { value, latest } = name === undefined ? {} : watch.read(name);
    const there = value?.robot.status === "waiting" && sameState(question.state, value.robot.state);
    if (there) kept = { id: question.id, detail: value };
    world = (value ?? latest)?.scene?.world ?? world;
    return questionScene(world, question, kept?.id === question.id ? kept.detail : undefined);
  }

  return {
    /** @param {Card} card */
    ofCard({ question }) {
      if (!question.picture) return scene(question);
      const { value, error } = photo.read(question.id);
      return frame(value, error);
    },
    ofFleet() {
      const robot = session.live.robots.find(({ status }) => status !== "offline");
      const detail = robot && watch.read(robot.name).latest;
      return detail && liveScene(detail);
    },
  };
}
