// The system's notification, for a teacher who is in another tab or program while robots wait.

/** @import { Session } from "../model/session.js" */

import { prefer, preference } from "../model/preferences.js";
import { neededAnswers } from "../logic/progress.js";
import { Reminder } from "../logic/reminder.js";
import { count } from "../logic/words.js";
import { redraw } from "../redraw.js";
import { h } from "../ui/dom.js";
import { address } from "./route.js";

const TAG = "robots-wait";

const reminder = new Reminder();
let withdraw = () => {};
/** Why the teacher cannot have notifications. @type {string | undefined} */
let obstacle;

function isOn() {
  return preference("notify") === "yes" && globalThis.Notification?.permission === "granted";
}

/** @param {Session} session */
export function notify({ status, online, task }) {
  if (!isOn()) return;
  const robotsWait = online && neededAnswers(status) > 0;
  const isAway = document.hidden || !document.hasFocus();
  const step = reminder.step(robotsWait, isAway, performance.now());
  if (step === "withdraw") withdraw();
  if (step !== "show") return;
  const body = `${count(Math.max(status.robots.waiting, 1), "robot")} waiting for an answer.`;
  show(`${task.name} · Tutela`, { body, tag: TAG }).catch(() => {
    prefer("notify", "no");
    obstacle =
      "This browser would not show a notification. It may not trust the hub's certificate.";
  });
}

/** @param {string} title @param {NotificationOptions} options */
async function show(title, options) {
  try {
    const shown = new Notification(title, options);
    shown.onclick = () => {
      focus();
      location.hash = address("teach");
    };
    withdraw = () => shown.close();
  } catch {
    // Phones refuse that, and show only a service worker's notifications.
    await navigator.serviceWorker.register("notifications.js");
    const worker = await navigator.serviceWorker.ready;
    await worker.showNotification(title, options);
    withdraw = async () => (await worker.getNotifications({ tag: TAG }))[0]?.close();
  }
}

/** @param {boolean} isWanted */
async function choose(isWanted) {
  prefer("notify", isWanted ? "yes" : "no");
  obstacle = undefined;
  if (!isWanted) return;
  if (!globalThis.Notification) obstacle = "This browser shows no notifications from a page.";
  else if ((await Notification.requestPermission()) !== "granted") {
    obstacle = "The browser has not allowed it. Allow notifications in its settings for this site.";
  }
  redraw();
}

/** The setting. */
export function notifySetting() {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => choose(target.checked);
  return [
    h(
      "label.row",
      {},
      h("input", { type: "checkbox", checked: isOn(), onchange }),
      "Notify me when robots wait",
    ),
    obstacle && h("small.problem", { role: "status" }, obstacle),
  ];
}
