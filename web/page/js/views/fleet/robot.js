// One robot with its teammates: its scene, its recent decisions, and correcting any of them.

/** @import { Session } from "../../model/session.js" */
/** @import { Step } from "../../logic/timeline.js" */
/** @import { Robot, RobotDetail } from "../../types.js" */

import { Pool } from "../../model/pool.js";
import { Watch } from "../../model/watch.js";
import { practising } from "../../logic/practice.js";
import { interleave, neighbour } from "../../logic/timeline.js";
import { liveScene } from "../../scenes/index.js";
import { absent, button, panel, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { explainer } from "../../ui/explainer.js";
import { activity } from "../../ui/fleet.js";
import { practiceAddress } from "../../ui/practice.js";
import { QTable } from "../../ui/q-table.js";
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
  const own = new Watch(session);
  const mates = Array.from({ length: TEAMMATES }, () => new Watch(session));
  const explain = explainer(session);
  const map = liveMap(session);
  const drive = drivePanel(session, name);
  const showings = showingsPanel(session, name);
  /** @type {Step[]} */
  let steps = [];
  /** @type {string[]} */
  let names = [];
  /** @type {Step | undefined} */
  let chosen;
  let pointing = false;
  /** @type {Map<string, QTable>} */
  const tables = new Map();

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

  /** What the robot's Q table says to do at a step. @param {Step} step */
  function practised({ robot: { name, role }, moment }) {
    if (session.role(role)?.learner !== "q") return undefined;
    const table = tables.get(name) ?? new QTable(session, role, name, new Pool(session, role));
    tables.set(name, table);
    return table.choice(moment, moment.age_ms);
  }

  /** @param {Step} step */
  function correction(step) {
    const { robot, moment } = step;
    const { state, allowed, action, deed } = moment;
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
      explain({ role: robot.role, robot: owner, state, allowed }, practised(step)),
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
    const { value: detail, error, isGone } = own.read(name);
    const back = h("a", { href: overviewAddress() }, "All robots");
    const practice = (/** @type {string} */ role, /** @type {string} */ words) => [
      h("a", { href: practiceAddress(session, role, name) }, words),
      " · ",
    ];
    if (!detail) {
      const tools = [
        isGone && button("Look again", () => own.lookAgain()),
        session.mayTeach && isMissed(session, name) && retireButton(session, name),
      ];
      const roles = isGone ? practising(session.task) : [];
      const trials = roles.map((role) => practice(role, `Its trials as ${role}`));
      return h("div.stack", {}, viewHeading(name, [trials, back], tools), absent(error));
    }
    follow(detail);
    const { robot } = detail;
    const about = [
      activity(robot),
      ` · role ${robot.role}`,
      robot.team && ` · team ${robot.team}`,
      " · ",
      session.role(robot.role)?.learner === "q" && practice(robot.role, "Its practice"),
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
