// Starts the page.

import { isLoginLink, logInFromLink, onLogOut, storedToken } from "./hub/token.js";
import { Connection } from "./model/connection.js";
import { preference } from "./model/preferences.js";
import { drawWith, redraw } from "./redraw.js";
import { announce } from "./shell/announce.js";
import { connecting, login } from "./shell/login.js";
import { frame } from "./shell/layout.js";
import { notify } from "./shell/notify.js";
import { pressShortcut } from "./shell/shortcuts.js";
import { patch } from "./ui/dom.js";

/** How often the page is drawn when nothing tells it to, which is what keeps views polling. */
const TICK_MS = 200;

let linkRefusal = await logInFromLink();
const token = storedToken();
const connection = token ? new Connection(token) : undefined;
const root = /** @type {HTMLElement} */ (document.getElementById("app"));

function page() {
  if (!connection || connection.refused) return login(linkRefusal ?? connection?.error);
  if (!connection.session) return connecting(connection.error);
  if (linkRefusal) {
    const { name } = connection.session.me;
    connection.session.fail(
      `You are still logged in as ${name}. The link did not work`,
      linkRefusal,
    );
    linkRefusal = undefined;
  }
  announce(connection.session);
  notify(connection.session);
  return frame(connection.session);
}

drawWith(() => {
  document.documentElement.dataset.theme = preference("theme");
  patch(root, [page()]);
});
setInterval(redraw, TICK_MS);
onLogOut(() => location.reload());
addEventListener("keydown", pressShortcut);
addEventListener("hashchange", () => {
  if (isLoginLink()) location.reload();
  else redraw();
});
