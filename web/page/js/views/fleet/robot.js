// One robot with its teammates: its scene, its recent decisions, and correcting any of them.

/** @import { Session } from "../../model/session.js" */
/** @import { Step } from "../../logic/timeline.js" */
/** @import { Robot, RobotDetail } from "../../types.js" */

import { Watch } from "../../model/watch.js";
import { interleave, neighbour } from "../../logic/timeline.js";
import { liveScene } from "../../scenes/index.js";
import { absent, button, panel, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { explainer } from "../../ui/explainer.js";
import { activity } from "../../ui/fleet.js";
import { stateInFull } from "../../ui/state.js";
import { liveMap } from "../../ui/tracking.js";
import { drivePanel } from "./drive.js";
import { overviewAddress } from "./overview.js";
import { showingsPanel } from "./showings.js";
import { timeline } from "./timeline.js";

const TEAMMATES = 2;
const DECISIONS = 64;

/** @param {Session} session @param {string} name */
export function robotPage(session, name) {
  const own = new Watch(session.api);
  const mates = Array.from({ length: TEAMMATES }, () => new Watch(session.api));
  const explain = explainer(session);
  const map = liveMap();
  const drive = drivePanel(session, name);
  const showings = showingsPanel(session, name);
  /** @type {Step[]} */
  let steps = [];
  /** @type {string[]} */
  let names = [];
  /** @type {Step | undefined} */
  let chosen;
  let pointing = false;

  /** The timeline stands still while the teacher points at it or has chosen a step. @param {RobotDetail} detail */
  function follow(detail) {
    const others = teammates(session, detail).slice(0, TEAMMATES);
    const details = [detail, ...others.flatMap((mate, at) => mates[at].read(mate).value ?? [])];
    if (chosen || (pointing && details.length === names.length)) return;
    steps = interleave(details, DECISIONS);
    names = details.map(({ robot }) => robot.name);
  }

  /** @param {string} label @param {"back" | "forward"} way @param {string} shortcut */
  function stepper(label, way, shortcut) {
    const to = neighbour(steps, chosen, way);
    const step = () => {
      chosen = to;
      requestAnimationFrame(revealChosen);
    };
    return button(label, step, { shortcut, off: !to, repeats: true });
  }

  function decisions() {
    const tools = [
      stepper("Step back", "back", "ArrowLeft"),
      stepper("Forward", "forward", "ArrowRight"),
      button("Go live", () => ([chosen, pointing] = [undefined, false]), {
        off: !chosen && !pointing,
      }),
    ];
    const point = (/** @type {PointerEvent} */ event) => (pointing = event.type === "pointermove");
    return panel(
      "Timeline",
      tools,
      steps.length === 0
        ? h("p.muted", {}, "No decisions yet.")
        : h(
            "div.scrolls",
            { onpointermove: point, onpointerleave: point },
            timeline(session, names, steps, chosen, (step) => (chosen = step)),
          ),
    );
  }

  /** @param {Step} step */
  function correction({ robot, moment: { state, allowed, action, deed } }) {
    const role = session.role(robot.role);
    const owner = role?.policy === "own" ? robot.name : null;
    return panel(
      "This decision",
      null,
      h(
        "p",
        {},
        h("strong", {}, robot.name),
        deed === "asked" ? " asked" : [" did ", h("strong", {}, action)],
        " in this state:",
      ),
      stateInFull(state, role),
      explain({ role: robot.role, robot: owner, state, allowed }),
    );
  }

  /** @param {RobotDetail} detail */
  function present(detail) {
    const { robot, tracking } = detail;
    return panel(
      "Now",
      null,
      liveScene(detail) ?? (tracking && map(tracking, detail, undefined)),
      stateInFull(robot.state, session.role(robot.role)),
      h(
        "p.muted",
        {},
        "Choose a decision in the timeline to see why it was made, and to correct it.",
      ),
    );
  }

  return () => {
    const { value: detail, error } = own.read(name);
    const back = h("a", { href: overviewAddress() }, "All robots");
    if (!detail || error?.status === 404) {
      const tools = session.mayTeach && isMissed(session, name) && retireButton(session, name);
      return h("div.stack", {}, viewHeading(name, back, tools), absent(error));
    }
    follow(detail);
    const { robot } = detail;
    const about = [
      activity(robot),
      ` · role ${robot.role}`,
      robot.team && ` · team ${robot.team}`,
      " · ",
      back,
    ];
    return h(
      "div.stack",
      {},
      viewHeading(
        name,
        about,
        session.mayTeach && [
          robot.status === "offline" && retireButton(session, name),
          pauseButton(session, robot),
        ],
      ),
      h(
        "div.columns.even.robot",
        {},
        h("div.stack", {}, drive(detail), decisions()),
        h("div.stack", {}, chosen ? correction(chosen) : present(detail), showings()),
      ),
    );
  };
}

function revealChosen() {
  document.querySelector(".moment[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
}

/** @param {Session} session @param {RobotDetail} detail */
function teammates({ live }, { robot }) {
  const team = live.robots.filter(({ team }) => team !== null && team === robot.team);
  return team.map(({ name }) => name).filter((name) => name !== robot.name);
}

/** Whether a name that the hub does not list is still waited for. @param {Session} session @param {string} name */
function isMissed({ live, status }, name) {
  const isSilent = live.questions.some(({ silent }) => silent.includes(name));
  return isSilent || status.unidentified_agents.includes(name);
}

/** @param {Session} session @param {string} name */
function retireButton(session, name) {
  return button("Retire this robot", async () => {
    await session.retire(name);
    if (!session.notice?.failed) location.hash = overviewAddress();
  });
}

/** Two buttons, so that a second press of the first does not resume. @param {Session} session @param {Robot} robot */
function pauseButton(session, { name }) {
  const paused = session.isPaused(name);
  return [
    button("Pause this robot", () => session.pause(true, name), { off: paused }),
    button("Resume this robot", () => session.pause(false, name), { off: !paused }),
  ];
}
