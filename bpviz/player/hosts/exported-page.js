/** The entry point of an exported page, which answers the player's questions from the packets inside it. */

import { usePlotlyAt } from "../charts/chart.js";
import { unpack } from "../core/packet.js";
import { Player } from "../core/player.js";
import { TrainView } from "../pages/train/train.js";

/** @import { Questions, Row, TrainScene } from "../protocol.d.ts" */

/** @param {string} base64 */
async function unzip(base64) {
  const zipped = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  return new Uint8Array(await new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

export async function playFile() {
  /** @type {Record<string, string>} The scene, the answers and plotly.js, each zipped and in base 64. */
  const packed = JSON.parse(document.getElementById("bpviz-run")?.textContent ?? "{}");
  /** @param {string} name */
  const packet = async (name) => unpack(await unzip(packed[name]));
  const source = {
    /**
     * @template {keyof Questions} Q
     * @param {Q} question
     * @param {Questions[Q]["query"] & {row?: Row}} query
     */
    ask: (question, { row }) =>
      /** @type {Promise<Questions[Q]["answer"]>} */ (packet(question === "row" ? `row${row}` : question)),
    ofRun() {
      throw new Error("An exported page holds only one run.");
    },
  };
  usePlotlyAt(URL.createObjectURL(new Blob([await unzip(packed.plotly)], { type: "text/javascript" })));
  const scene = /** @type {TrainScene} */ (await packet("scene"));
  new Player(document.querySelector("main") ?? document.body).show(TrainView, scene, source);
}
