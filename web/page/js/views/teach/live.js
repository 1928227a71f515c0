// The fleet at work, whatever the card shows: one robot's scene, and the outcomes.

/** @import { Session } from "../../model/session.js" */

import { Watch } from "../../model/watch.js";
import { liveScene } from "../../scenes/index.js";
import { address } from "../../shell/route.js";
import { panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { outcomeList } from "../../ui/outcomes.js";

/** @param {Session} session */
export function livePanel(session) {
  const watch = new Watch(session);
  /** A robot that has no scene, and so is not asked for again. @type {string | undefined} */
  let sceneless;

  function watched() {
    const robot = session.live.robots.find(({ status }) => status !== "offline");
    if (!robot || robot.name === sceneless) return undefined;
    const { value } = watch.read(robot.name);
    if (value && !value.scene && value.timeline.length > 0) sceneless = robot.name;
    return value;
  }

  /** @param {boolean} withScene Without a question, the card has the scene. */
  return (withScene) => {
    const detail = withScene ? watched() : undefined;
    const scene = detail && liveScene(detail);
    const outcomes = outcomeList(session.status.outcomes);
    const name = scene && detail.robot.name;
    return (
      (scene || outcomes) &&
      panel("Live", name && h("a", { href: address("fleet", name) }, name), scene, outcomes)
    );
  };
}
