// The page's plain functions, with no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { finish, offer, READING_MS, show, update } from "../../web/page/js/logic/question-card.js";
import { assignKeys } from "../../web/page/js/logic/keys.js";
import { typedNumber } from "../../web/page/js/logic/state.js";
import { Trajectories } from "../../web/page/js/logic/trajectories.js";
import { percent, valueWords } from "../../web/page/js/logic/words.js";

const question = (id) => ({
  id,
  state: { id },
  allowed: ["go"],
  waiting: 1,
  similar: 1,
  waited_ms: 0,
});
const task = (...roles) => ({
  roles: { ...roles.map((names) => ({ actions: names.map((name) => ({ name })) })) },
});

test("a card in hand is never swapped for another, even once it has closed", () => {
  const card = show(question("first"), 0);
  assert.equal(offer(card, question("second"), 9000), card);
  const closed = update(card, "first", null);
  assert.equal(closed.phase, "closed");
  assert.equal(offer(closed, question("second"), 9000), closed);
  assert.equal(finish(closed, 9000, ["go"]).question.id, "first");
});

test("news changes a card's counts and nothing else", () => {
  const news = { ...question("first"), state: { moved: true }, waiting: 7 };
  const card = update(show(question("first"), 0), "first", news);
  assert.deepEqual(card.question, { ...question("first"), waiting: 7 });
  assert.equal(update(card, "another", null), card);
});

test("a card takes one allowed answer, and none before it can have been read", () => {
  const card = show(question("first"), 1000);
  assert.equal(finish(card, 1000 + READING_MS - 1, ["go"]), card);
  assert.equal(finish(card, 9000, ["barred"]), card);
  const done = finish(card, 1000 + READING_MS, ["go"]);
  assert.deepEqual(done.answer, ["go"]);
  assert.equal(finish(done, 9000, ["go"]), done);
  assert.equal(offer(done, question("second"), 9000).question.id, "second");
});

test("an action has one key in every role, and keeps it when the task changes", () => {
  const keys = assignKeys(task(["wait", "left"], ["kick", "wait"]));
  assert.deepEqual(Object.fromEntries(keys), { wait: "1", left: "2", kick: "2" });
  const later = assignKeys(task(["back", "left", "wait"]), keys);
  assert.deepEqual(Object.fromEntries(later), { wait: "1", left: "2", back: "3" });
});

test("a typed number is read as meant, or not at all", () => {
  const typed = [" 1.5 ", "1,5", "-2e3", "0,125", "", "1,500", "0x10", "1e999", "near"];
  const unread = Array(4).fill(undefined);
  assert.deepEqual(typed.map(typedNumber), [1.5, 1.5, -2000, 0.125, null, ...unread]);
});

test("rounding never turns nearly into all, or a reading into another", () => {
  assert.deepEqual([0, 0.0001, 0.5, 0.9999, 1].map(percent), [
    "0%",
    "<0.1%",
    "50%",
    ">99.9%",
    "100%",
  ]);
});

test("a number has the digits that tell it from its neighbours, and no noise", () => {
  for (const [value, feature, words] of [
    [47.376887, {}, "47.376887"],
    [47.379912, { min: -90, max: 90 }, "47.379912"],
    [47.37688712345678, {}, "47.3768871"],
    [47.37688712345678, { min: -90, max: 90, tolerance: 0.0001 }, "47.37689"],
    [12.345678901234, { min: -25, max: 25, unit: "m" }, "12.34568 m"],
    [47.379912456789, { min: -90, max: 90 }, "47.3799"],
    [1.23456, { tolerance: 0.5 }, "1.235"],
    [0.1 + 0.2, {}, "0.3"],
    [Math.fround(0.3), {}, "0.3"],
    [1700000000123.4, {}, "1700000000123"],
  ]) {
    assert.equal(valueWords(value, feature), words);
  }
});

test("a map forgets a stray pose or object, and keeps the ground that was really covered", () => {
  const at = (x) => ({ x, y: 0 });
  const reach = (...frames) => {
    const trajectories = new Trajectories();
    frames.forEach((poses) => trajectories.add(poses));
    return trajectories.area.right;
  };
  const walk = Array.from({ length: 81 }, (_, step) => ({ r: at(40 - Math.abs(40 - step)) }));
  assert.equal(reach(...walk), 40);
  assert.equal(reach(...walk, { r: at(900) }, { r: at(901) }, {}, { r: at(1) }), 40);
  assert.equal(reach(...walk.map((poses) => ({ ...poses, ball: at(30) })), { r: at(0) }), 40);
  assert.equal(reach({ r: at(900) }, { r: at(1) }), 1.5);
  assert.equal(reach({ r: at(1), glint: at(900) }, { r: at(1) }), 1.5);
});
