/** What the graph shows at one calculation: only the values computed so far, and the edges that it uses. */

/**
 * @import { Highlight, Values } from "../../graph/graph.js"
 * @import { PartValues } from "../../graph/parts.js"
 * @import { Calculation, Edge, Phase, Shape, Stage, StepPacket } from "../../protocol.d.ts"
 */

/**
 * What the edges hold before and after their calculation, in the phases where that is not a weight.
 * @type {Partial<Record<Phase, [Stage, Stage]>>}
 */
export const STAGES = { sums: ["earlier", "sums"], gradient: ["gradient", "gradient"] };
/** @type {Phase[]} */
const BACKWARDS = ["output_error", "hidden_errors"];

/**
 * @param {Shape} shape
 * @param {StepPacket} packet
 * @param {number} calculation
 * @returns {Values & PartValues} NaN stands for "not yet".
 */
export function valuesSoFar(shape, { step, arrays }, calculation) {
  const { phase } = step.calculations[calculation];
  /** @param {...Phase} phases */
  const done = (...phases) =>
    new Set(
      step.calculations
        .slice(0, calculation + 1)
        .filter((one) => phases.includes(one.phase))
        .map((one) => one.unit),
    );
  const [forward, backward, moved] = [done("forward"), done(...BACKWARDS), done(phase === "sums" ? "sums" : "update")];
  const [old, fresh] = STAGES[phase] ?? ["before", "after"];
  /** @param {Float64Array} values @param {Set<number>} units */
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
 * The edges that feed a calculation, and which way their signal runs.
 * @param {Shape} shape
 * @param {Calculation} calculation
 * @returns {Highlight}
 */
export function highlightCalculation(shape, { phase, unit }) {
  if (phase === "inputs" || phase === "output_error") return { edges: new Set(), flow: 0 };
  const end = phase === "hidden_errors" ? "from" : "to";
  const edges = new Set(shape.edges.flatMap((edge, n) => (edge[end] === unit ? [n] : [])));
  return { edges, flow: phase === "forward" ? 1 : phase === "hidden_errors" ? -1 : 0 };
}

/**
 * An edge, and every edge by which error comes back to it.
 * @param {Shape} shape
 * @param {number} chosen
 * @returns {Highlight}
 */
export function highlightEdge(shape, chosen) {
  const { to } = shape.edges[chosen];
  /** @param {Edge} edge */
  const onward = (edge) => edge.from === to || shape.units[edge.from].layer > shape.units[to].layer;
  return { edges: new Set(shape.edges.flatMap((edge, n) => (n === chosen || onward(edge) ? [n] : []))), flow: -1 };
}

/**
 * The keys of the table cells that a calculation computes, as Python writes them.
 * @param {Shape} shape
 * @param {Calculation} calculation
 */
export function keysOf(shape, { phase, unit }) {
  const j = shape.units[unit].number;
  const into = shape.edges
    .filter((edge) => edge.to === unit)
    .map((edge) => `w${shape.units[edge.from].number}${j > 9 ? "," : ""}${j}`);
  if (BACKWARDS.includes(phase)) return new Set([`Err${j}`]);
  if (phase === "forward") return new Set([`I${j}`, `O${j}`]);
  return new Set(phase === "update" ? [...into, `θ${j}`] : []);
}
