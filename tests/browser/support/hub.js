// The real binary, as a hub on loopback and as agents that join it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { until } from "./until.js";

const BINARY = resolve(process.env.TUTELA_BIN ?? "target/debug/tutela");

/** Runs `tutela sim …`. */
export function simulate(t, ...options) {
  return new Hub(t).start("sim", ...options, "--no-open");
}

/** Runs `tutela sim …`, and gives the address that it would open in a browser. */
export async function simulateAndOpen(t, ...options) {
  const hub = new Hub(t);
  const opener = hub.write("xdg-open", '#!/bin/sh\necho "$1" > "$0.draft"; mv "$0.draft" "$0.url"');
  chmodSync(opener, 0o755);
  const path = process.env.PATH;
  process.env.PATH = `${dirname(opener)}:${path}`;
  await hub.start("sim", ...options).finally(() => (process.env.PATH = path));
  return until(() => existsSync(`${opener}.url`) && readFileSync(`${opener}.url`, "utf8").trim());
}

/** Runs `tutela serve` on a task given as text. */
export function serve(t, task) {
  const hub = new Hub(t);
  return hub.start("serve", hub.write("task.toml", task));
}

class Hub {
  #folder = mkdtempSync(join(tmpdir(), "tutela-browser-"));
  #data = join(this.#folder, "data");
  #children = [];
  #command;
  #process;

  constructor(t) {
    t.after(async () => {
      await Promise.all(this.#children.map(kill));
      rmSync(this.#folder, { recursive: true });
    });
  }

  /** With no command, starts again as before, on the same port and data. */
  async start(...command) {
    this.#command ??= command;
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const door = join(this.#data, "hub.json");
    rmSync(door, { force: true });
    const child = this.#spawn([...this.#command, "--data", this.#data, "--listen", listen]);
    child.stdout.resume();
    this.#process = child;
    const written = await until(() => {
      assert.equal(child.exitCode, null, child.log);
      return existsSync(door) && readFileSync(door, "utf8");
    });
    return Object.assign(this, JSON.parse(written));
  }

  kill() {
    return kill(this.#process);
  }

  /** Writes a file into the test's folder, and gives its path. */
  write(name, content) {
    const path = join(this.#folder, name);
    writeFileSync(path, content);
    return path;
  }

  /** Makes a backup, and gives a function that starts the hub again on it. */
  backUp() {
    const backup = join(this.#folder, "backup");
    execFileSync(BINARY, ["backup", backup, "--data", this.#data], { stdio: "pipe" });
    return async () => {
      await this.kill();
      this.#data = backup;
      await this.start();
    };
  }

  addToken(name, role) {
    const command = ["token", "add", name, "--role", role, "--data", this.#data];
    return execFileSync(BINARY, command, { encoding: "utf8", stdio: "pipe" }).trim();
  }

  async call(method, path, body) {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const raw = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`${this.url}/api/${path}`, { method, headers, body: raw });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return JSON.parse(text);
  }

  teach(lesson) {
    return this.call("PUT", `lessons/${randomUUID()}`, lesson);
  }

  async lessons() {
    return (await this.call("GET", "lessons?limit=1000")).lessons;
  }

  /** Waits for a question that `fits`. */
  question(fits) {
    return until(async () => (await this.call("GET", "questions")).questions.find(fits));
  }

  /** Waits until the live lessons have just these actions, oldest first, and gives them. */
  untilTaught(...actions) {
    return until(async () => {
      const lessons = await this.lessons();
      return String(lessons.map(({ action }) => action)) === String(actions) && lessons;
    });
  }

  addRule(rule) {
    return this.call("PUT", `rules/${randomUUID()}`, rule);
  }

  async rules() {
    return (await this.call("GET", "rules")).rules;
  }

  /** Waits until the live rules say just this, in order, and gives them. */
  untilRules(...sentences) {
    return until(async () => {
      const rules = await this.rules();
      return String(rules.map(({ sentence }) => sentence)) === String(sentences) && rules;
    });
  }

  agent() {
    const data = join(this.#folder, `agent-${this.#children.length}`);
    const env = { ...process.env, TUTELA_TOKEN: this.token };
    return new Agent(this.#spawn(["agent", "--hub", this.url, "--data", data], env));
  }

  #spawn(command, env) {
    const child = Object.assign(spawn(BINARY, command, { env }), { log: "" });
    child.stderr.on("data", (text) => (child.log += text));
    this.#children.push(child);
    return child;
  }
}

/** Carries robots whose programs observe over and over, as real ones do. */
class Agent {
  #lines = new Map();
  #replies = new Map();
  #child;

  constructor(child) {
    this.#child = child;
    const loop = setInterval(() => this.#lines.forEach((line) => this.#send(line)), 100);
    child.on("exit", () => clearInterval(loop));
    // Writing races with the end of the test, which kills the agent.
    child.stdin.on("error", () => {});
    createInterface(child.stdout).on("line", (text) => {
      const reply = JSON.parse(text);
      assert.equal(reply.error, undefined, text);
      this.#replies.set(reply.robot, reply);
    });
  }

  /** From now on the robot sees `state`. */
  see(robot, state, more = {}) {
    this.#lines.set(robot, { robot, state, ...more });
    this.#send(this.#lines.get(robot));
  }

  /** Sends these lines, once each. */
  say(...lines) {
    lines.forEach((line) => this.#send(line));
  }

  /** Sends one line for a robot that sends no others, and waits for the reply. */
  decide(line) {
    const reply = this.untilTold(line.robot, {});
    this.#send(line);
    return reply;
  }

  /** The robot's program goes quiet. */
  freeze(robot) {
    this.#lines.delete(robot);
  }

  /** Waits for a fresh reply that has all of `expected`. */
  untilTold(robot, expected) {
    this.#replies.delete(robot);
    const has = ([name, value]) => this.#replies.get(robot)?.[name] === value;
    return until(() => Object.entries(expected).every(has) && this.#replies.get(robot));
  }

  #send(line) {
    this.#child.stdin.write(`${JSON.stringify(line)}\n`);
  }
}

async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}
