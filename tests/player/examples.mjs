/** Networks, packets and a server, made by hand in the forms that Python gives. */

import { setImmediate } from "node:timers/promises";

/** A fully connected network with all its units drawn. */
export function shapeOf(sizes, extras = {}) {
  const units = sizes
    .flatMap((size, layer) => Array.from({ length: size }, (_, index) => ({ layer, index })))
    .map((unit, n) => {
      const j = n + 1;
      const markupNodes = { netInputs: `I${j}`, outputs: `O${j}`, errors: `Err${j}`, biases: `θ${j}` };
      return { ...unit, ...markupNodes, number: j, title: `Unit ${j}`, caption: "" };
    });
  const edges = units.flatMap((source, from) =>
    units.flatMap((unit, to) =>
      unit.layer === source.layer + 1 ? [{ from, to, symbol: `w${from + 1}${to + 1}` }] : [],
    ),
  );
  return { layers: sizes.map((size) => ({ size, shown: size })), units, edges, biases: true, fixed: 0, ...extras };
}

/** A source whose requests wait until the test responds to them. */
export class ScriptedSource {
  requests = [];
  #waiting = [];

  request(name, query) {
    this.requests.push([name, query]);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Responds to the oldest open request, or fails it with an error, and lets the caller react. */
  async respond(packet) {
    await setImmediate();
    this.#waiting.shift()(packet instanceof Error ? Promise.reject(packet) : packet);
    await setImmediate();
  }
}

export const floats = (...values) => Float64Array.from(values);
export const rounded = (values) => values.map((value) => Number(value.toFixed(9)));
