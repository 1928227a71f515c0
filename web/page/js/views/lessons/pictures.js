// The pictures that lessons keep of their questions, as thumbnails that enlarge in place.

/** @import { Session } from "../../model/session.js" */
/** @import { Lesson } from "../../types.js" */

import { Remote } from "../../model/remote.js";
import { h } from "../../ui/dom.js";

/** @param {Session} session */
export function lessonPictures(session) {
  /** @type {Map<string, {remote: Remote<string, string>, url?: string}>} */
  const loaded = new Map();
  let enlarged = "";

  const download = async (/** @type {string} */ id) =>
    URL.createObjectURL(await session.api.download(`lessons/${id}/picture`));

  /** @param {string} id */
  function address(id) {
    const remote = loaded.get(id)?.remote ?? new Remote(download);
    const url = remote.read(id).value;
    loaded.set(id, { remote, url });
    return url;
  }

  return {
    /** Frees the pictures of all other lessons. @param {Lesson[]} lessons */
    keepOnly(lessons) {
      for (const [id, { url }] of loaded) {
        if (lessons.some((lesson) => lesson.id === id)) continue;
        if (url) URL.revokeObjectURL(url);
        loaded.delete(id);
      }
    },
    /** @param {Lesson} lesson */
    thumbnail({ id, picture }) {
      if (!picture) return undefined;
      const src = address(id);
      return h(
        "button.lesson-picture",
        {
          type: "button",
          "aria-label": "Enlarge the picture",
          "aria-pressed": String(enlarged === id),
          onclick: () => (enlarged = enlarged === id ? "" : id),
        },
        src && h("img", { src, alt: "What the robot saw" }),
      );
    },
  };
}
