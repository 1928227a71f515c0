// The hub's live feed.

/** @import { Snapshot } from "../types.js" */

/** The hub sends a snapshot every second, so this much silence is a dead link. */
const SILENCE_MS = 5000;

/**
 * Passes on each snapshot, and resolves when the connection is lost.
 * @param {string} token
 * @param {(snapshot: Snapshot) => void} onSnapshot
 * @returns {Promise<void>}
 */
export function follow(token, onSnapshot) {
  const address = new URL("api/live", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address, ["tutela", `bearer.${token}`]);
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(watchdog);
      socket.onmessage = socket.onclose = null;
      socket.close();
      resolve();
    };
    let watchdog = setTimeout(end, SILENCE_MS);
    socket.onclose = end;
    socket.onmessage = ({ data }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(end, SILENCE_MS);
      onSnapshot(JSON.parse(data));
    };
  });
}
