/** What the graph shows at one beat: only the values computed so far, and the part that is at work. */

/** What the edges hold before and after their beat, in the phases where that is not a weight. */
export const STAGES = { sums: ["earlier", "sums"], gradient: ["gradient", "gradient"] };
const BACKWARDS = ["output_error", "hidden_errors"];

/** @returns {import("../../graph/graph.js").Values & {netInputs: Float64Array}} NaN stands for "not yet". */
export function revealed(shape, { step, arrays }, beat) {
  const { phase } = step.beats[beat];
  const done = (...phases) =>
    new Set(
      step.beats
        .slice(0, beat + 1)
        .filter((one) => phases.includes(one.phase))
        .map((one) => one.unit),
    );
  const [forward, backward, moved] = [done("forward"), done(...BACKWARDS), done(phase === "sums" ? "sums" : "update")];
  const [old, fresh] = STAGES[phase] ?? ["before", "after"];
  const only = (values, units) => values.map((value, n) => (units.has(n) || !shape.units[n].layer ? value : NaN));
  return {
    netInputs: only(arrays.netInputs, forward),
    outputs: only(arrays.outputs, forward),
    errors: only(arrays.errors, backward),
    targets: arrays.rowTargets,
    weights: arrays[`${old}.weights`].map((value, n) =>
      moved.has(shape.edges[n].to) ? arrays[`${fresh}.weights`][n] : value,
    ),
    biases: arrays[`${old}.biases`].map((value, n) => (moved.has(n) ? arrays[`${fresh}.biases`][n] : value)),
  };
}

/**
 * The edges that feed a beat, and which way their signal runs.
 * @returns {{edges: Set<number>, flow: number}}
 */
export function litByBeat(shape, { phase, unit }) {
  const end = { forward: "to", hidden_errors: "from", sums: "to", gradient: "to", update: "to" }[phase];
  const edges = new Set(shape.edges.flatMap((edge, n) => (edge[end] === unit ? [n] : [])));
  return { edges, flow: { forward: 1, hidden_errors: -1 }[phase] ?? 0 };
}

/** An edge, and every edge by which error comes back to it. */
export function litByEdge(shape, chosen) {
  const { to } = shape.edges[chosen];
  const onward = (edge) => edge.from === to || shape.units[edge.from].layer > shape.units[to].layer;
  return { edges: new Set(shape.edges.flatMap((edge, n) => (n === chosen || onward(edge) ? [n] : []))), flow: -1 };
}

/** The keys of the table cells that a beat computes; see `explain/tables.py`. */
export function keysOf(shape, { phase, unit }) {
  const j = shape.units[unit].number;
  const into = shape.edges
    .filter((edge) => edge.to === unit)
    .map((edge) => `w${shape.units[edge.from].number}${j > 9 ? "," : ""}${j}`);
  if (BACKWARDS.includes(phase)) return new Set([`Err${j}`]);
  return new Set({ forward: [`I${j}`, `O${j}`], update: [...into, `θ${j}`] }[phase]);
}
