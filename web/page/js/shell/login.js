// What shows before there is a session.

/** @import { HubError } from "../hub/api.js" */
/** @import { Child } from "../ui/dom.js" */

import { keepToken } from "../hub/token.js";
import { h } from "../ui/dom.js";

/** @param {HubError} [refusal] Of the token that was tried. */
export function login(refusal) {
  const submit = (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    keepToken(String(new FormData(event.target).get("token")));
    location.reload();
  };
  const input = { name: "token", type: "password", required: true, autocomplete: "off" };
  const shape = { pattern: "\\s*[!-~]+\\s*", title: "A link or a token, with no spaces" };
  return loginPanel(
    "Log in to Tutela",
    refusal && h("p.problem", { role: "alert" }, `The hub refused your token: ${refusal.message}`),
    h(
      "p.muted",
      {},
      "Open the link that the hub printed when it started, or paste the token from ",
      h("code", {}, "hub.json"),
      " in its data folder. Its owner can make you one with ",
      h("code", {}, "tutela token add"),
      ".",
    ),
    h(
      "form.stack",
      { onsubmit: submit },
      h("label.field", {}, "Link or token", h("input", { ...input, ...shape })),
      h("button.primary", {}, "Log in"),
    ),
  );
}

/** @param {HubError} [error] Of the last attempt. */
export function connecting(error) {
  return loginPanel(
    "Connecting…",
    error && h("p.muted", {}, `${error.message} This page keeps trying.`),
  );
}

/** @param {string} title @param {...Child} children */
function loginPanel(title, ...children) {
  const logo = h("img", { src: "icon.svg", alt: "", width: 44, height: 44 });
  return h("main.login.panel.stack", { key: title }, logo, h("h1", {}, title), children);
}
