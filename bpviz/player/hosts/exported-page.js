/** The entry point of an exported page, which responds to the player's requests with the packets stored in it. */

import { setPlotlySource } from "../charts/plotly.js";
import { html, sleep } from "../core/dom.js";
import { unpack } from "../core/packet.js";
import { Player } from "../core/player.js";
import { StepView } from "../pages/step/step.js";
import { TrainView } from "../pages/train/train.js";

/**
 * @import { Figure } from "../charts/types.d.ts"
 * @import { Source } from "../core/source.js"
 * @import { ChainRule, FigurePacket, FigureQuery, NumberArray, StepScene, TrainScene } from "../protocol.d.ts"
 */

/**
 * Undoes `bpviz/hosts/offline/compression.py`: each `frame.*` array holds, for every byte of a frame, its changes from
 * frame to frame.
 * @param {unknown} packet
 */
function withFramesRestored(packet) {
  const { epochs, arrays } = /** @type {{epochs: number[], arrays: Record<string, NumberArray>}} */ (packet);
  for (const [name, array] of Object.entries(arrays)) {
    if (!name.startsWith("frame.")) continue;
    const bytes = new Uint8Array(array.buffer);
    const [changes, frames, size] = [bytes.slice(), epochs.length, bytes.length / epochs.length];
    for (let place = 0; place < size; place++) {
      for (let frame = 0, sum = 0; frame < frames; frame++) {
        sum += changes[place * frames + frame];
        bytes[frame * size + place] = sum;
      }
    }
  }
  return packet;
}

/**
 * A unit's or an edge's history: Python's figure of it, filled with the numbers of the frames on screen.
 * @param {unknown} histories The packet with those figures.
 * @param {string} part
 * @param {FigureQuery["row"]} row
 * @param {Player} player
 * @returns {Promise<FigurePacket>}
 */
async function historyFigure(histories, part, row, player) {
  const { figures } = /** @type {{figures: Record<string, Figure>}} */ (histories);
  const { data, layout } = figures[row === "all" ? `${part} all` : part];
  const { feed } = /** @type {TrainView} */ (player.view);
  if (feed.busy) return sleep(20).then(() => ({ figure: null, arrays: {} })); // another row's signals are being read
  const frames = /** @type {Record<string, Float64Array>[]} */ (/** @type {unknown} */ (feed.frames));
  const x = feed.frames.map((frame) => frame.epoch);
  /** @param {string} array */
  const values = (array) => frames.map((frame) => frame[array][Number(part.slice(1))]);
  return {
    figure: { data: data.map((trace) => ({ ...trace, x, y: values(trace.meta?.frames ?? "") })), layout },
    arrays: {},
  };
}

/**
 * @param {(name: string) => Promise<unknown>} packet
 * @param {number[]} members The rows of the batch that the page holds.
 * @param {Player} player
 * @returns {Source}
 */
function storedSource(packet, members, player) {
  /**
   * The nearest row of the batch that the page holds, in the direction in which the viewer is stepping.
   * @param {number} wanted
   */
  const storedMember = (wanted) => {
    const back = wanted >= 0 && player.view instanceof StepView && wanted === player.view.stepper.position.member - 1;
    return (
      members[back ? "findLast" : "find"]((n) => wanted >= 0 && (back ? n <= wanted : n >= wanted)) ?? members.at(-1)
    );
  };
  /** @param {string} requestName @param {FigureQuery & {member?: number, edge?: number, results?: string, view?: string, layer?: number, moved?: string}} query */
  const request = async (requestName, { chart, part = "", row, member = 0, edge = 0, results, view, layer, moved }) => {
    if (chart === "history") return historyFigure(await packet("histories"), part, row, player);
    if (requestName === "figure") return packet(`figure.${chart}`);
    if (requestName === "view") return packet(`${view}${layer}${moved ? "moved" : ""}`);
    if (requestName === "step") return packet(`step${storedMember(member)}${results}`);
    if (requestName === "chain")
      return /** @type {{rules: ChainRule[]}} */ (await packet(`chains${member}`)).rules[edge];
    return packet(["row", "moved"].includes(requestName) ? `${requestName}${row}` : requestName);
  };
  return {
    request: /** @type {Source["request"]} */ (request),
    ofRun() {
      throw new Error("An exported page holds only one run.");
    },
  };
}

/** @param {(name: string) => Promise<Uint8Array<ArrayBuffer>>} unzip Returns one of the files stored in the page. */
export async function playFile(unzip) {
  setPlotlySource(() => unzip("plotly"));
  /** @param {string} name */
  const packet = async (name) => withFramesRestored(unpack(await unzip(name)));
  const train = /** @type {TrainScene & {opens: string, hasStep: boolean}} */ (await packet("scene"));
  const step = train.hasStep ? /** @type {StepScene} */ (await packet("step")) : undefined;
  const player = new Player(document.querySelector("main") ?? document.body);
  const source = storedSource(packet, step?.held ?? [], player);
  /**
   * Shows Train or Step, at the moment at which it was saved.
   * @param {boolean} showStep
   */
  const showView = (showStep) => {
    if (step && showStep) player.show(StepView, step, source);
    else player.show(TrainView, train, source);
    if (!step?.step) return;
    const title = showStep ? undefined : player.t("save.inside_help", { epoch: step.step.epoch });
    const onclick = () => {
      showView(!showStep);
      /** @type {HTMLElement | null} */ (player.root.querySelector(".bp-inside"))?.focus();
    };
    const button = html("button.inside", { title, onclick }, player.t(showStep ? "save.outside" : "inside"));
    player.root.querySelector(".bp-save")?.before(button);
  };
  showView(train.opens === "step");
}
