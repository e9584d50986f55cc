/** The entry point of an exported page, which answers the player's questions from the packets inside it. */

import { html } from "../core/dom.js";
import { unpack } from "../core/packet.js";
import { Player } from "../core/player.js";
import { StepView } from "../pages/step/step.js";
import { TrainView } from "../pages/train/train.js";

/**
 * @import { Source } from "../core/source.js"
 * @import { ChainRule, StepScene, TrainScene } from "../protocol.d.ts"
 */

/** @param {string} base64 */
async function unzip(base64) {
  const zipped = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  return new Uint8Array(await new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/**
 * @param {(name: string) => Promise<unknown>} packet
 * @param {number[]} members The rows of the batch that the page holds.
 * @param {Player} player
 * @returns {Source}
 */
function storedSource(packet, members, player) {
  /** The next that is held, in the direction of the move. @param {number} wanted */
  const held = (wanted) => {
    const back = wanted >= 0 && player.view instanceof StepView && wanted === player.view.stepper.position.member - 1;
    return (
      members[back ? "findLast" : "find"]((n) => wanted >= 0 && (back ? n <= wanted : n >= wanted)) ?? members.at(-1)
    );
  };
  /** @param {string} question @param {{row?: number, member?: number, edge?: number, results?: string}} query */
  const ask = async (question, { row, member = 0, edge = 0, results }) => {
    if (question === "step") return packet(`step${held(member)}${results}`);
    if (question === "chain") return /** @type {{rules: ChainRule[]}} */ (await packet(`chains${member}`)).rules[edge];
    return packet(["row", "moved"].includes(question) ? `${question}${row}` : question);
  };
  return {
    ask: /** @type {Source["ask"]} */ (ask),
    ofRun() {
      throw new Error("An exported page holds only one run.");
    },
  };
}

export async function playFile() {
  /** @type {Record<string, string>} The scenes and the answers, each zipped and in base 64. */
  const packed = JSON.parse(document.getElementById("bpviz-run")?.textContent ?? "{}");
  /** @param {string} name */
  const packet = async (name) => unpack(await unzip(packed[name]));
  const train = /** @type {TrainScene & {opens: string}} */ (await packet("scene"));
  const step = packed.step ? /** @type {StepScene} */ (await packet("step")) : undefined;
  const player = new Player(document.querySelector("main") ?? document.body);
  const source = storedSource(packet, step?.held ?? [], player);
  /** Either page opens as it was saved. @param {boolean} inside */
  const turn = (inside) => {
    if (step && inside) player.show(StepView, step, source);
    else player.show(TrainView, train, source);
    if (!step?.step) return;
    const title = inside ? undefined : player.t("save.inside_help", { epoch: step.step.epoch });
    const onclick = () => {
      turn(!inside);
      /** @type {HTMLElement | null} */ (player.root.querySelector(".bp-inside"))?.focus();
    };
    const button = html("button.inside", { title, onclick }, player.t(inside ? "save.outside" : "inside"));
    player.root.querySelector(".bp-save")?.before(button);
  };
  turn(train.opens === "step");
}
