/** The entry point of an exported page, which answers the player's questions from the packets inside it. */

import { usePlotlyAt } from "../charts/chart.js";
import { unpack } from "../core/packet.js";
import { Player } from "../core/player.js";
import { TrainView } from "../pages/train/train.js";

async function unzip(base64) {
  const zipped = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  return new Uint8Array(await new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

export async function playFile() {
  const packed = JSON.parse(document.getElementById("bpviz-run").textContent);
  const ask = async (question, { row } = {}) =>
    unpack(await unzip(packed[question === "row" ? `row${row}` : question]));
  usePlotlyAt(URL.createObjectURL(new Blob([await unzip(packed.plotly)], { type: "text/javascript" })));
  new Player(document.querySelector("main")).show(TrainView, await ask("scene"), { ask });
}
