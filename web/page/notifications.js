// The service worker through which a phone shows notifications. It caches nothing.

/** A service worker's scope, which the DOM's types do not describe. @type {any} */
const worker = self;

async function openDashboard() {
  const [tab] = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  await (tab ? tab.focus() : worker.clients.openWindow("./#/teach"));
}

worker.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(openDashboard());
});
