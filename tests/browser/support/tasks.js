export const DOOR = `
name = "door"
description = "Go through the door when it is open."

[roles.porter]
actions = ["wait", "go", "knock"]
while_waiting = "wait"
help = { knock = "Ask to be let in", door = "What the door does" }

[roles.porter.observes]
door = { type = "choice", values = ["open", "shut", "ajar"] }
loaded = "bool"
`;

export const [OPEN, SHUT, AJAR] = ["open", "shut", "ajar"].map((door) => ({ door, loaded: true }));

/** Every decision made alone is checked. */
export const WALL = `
name = "wall"

[roles.rover]
actions = ["stop", "forward", "turn"]
while_waiting = "stop"
checks = 1.0

[roles.rover.observes]
front = { type = "number", min = 0, max = 5, unit = "m" }
side = { type = "number", min = 0, max = 5, unit = "m" }
`;

export const UNCHECKED_WALL = WALL.replace("checks = 1.0", "checks = 0");

/** Turn within 2 m of the wall ahead. */
export const WALL_LESSONS = [
  "front,side,action",
  ...[0.5, 1, 1.5, 2.5, 3.5, 4.5].flatMap((front) =>
    [0.5, 2.5, 4.5].map((side) => `${front},${side},${front < 2 ? "turn" : "forward"}`),
  ),
].join("\n");
