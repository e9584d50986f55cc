/** A first visit plays by itself. */

import { sleep } from "../../core/dom.js";
import { keep, kept } from "../../core/kept.js";

/** @import { TrainView } from "./train.js" */

const DISPLAY_PARAMETERS = ["lang", "notation"];

/** Whether the tab was opened with no link to an experiment or a moment. The hosts rewrite the URL, so this asks for the first. */
function cameWithoutLink() {
  const { pathname, searchParams } = new URL(performance.getEntriesByType("navigation")[0]?.name ?? location.href);
  const named = [...searchParams.keys()].filter((name) => !DISPLAY_PARAMETERS.includes(name));
  return pathname === location.pathname && !named.length;
}

/**
 * Starts the playback of a first visit, unless the viewer does anything first or has asked for reduced motion. It waits
 * for the chart, since Plotly is not loaded during playback.
 * @param {TrainView} view
 */
export async function playOnFirstVisit(view) {
  const isFirst = !kept.visited && view.player.host && !view.scene.lesson && cameWithoutLink();
  keep({ visited: true });
  if (!isFirst || view.playback.position || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const waiting = new AbortController();
  for (const type of ["pointerdown", "keydown", "input"])
    document.addEventListener(type, () => waiting.abort(), { capture: true, signal: waiting.signal });
  view.element.classList.add("bp-starting");
  const isWanted = () => !waiting.signal.aborted && view.element.isConnected;
  while (isWanted() && !["drawn", "growing"].includes(view.curves.chart.element.dataset.state ?? "")) await sleep(50);
  if (isWanted()) view.playback.play(true);
  view.element.classList.remove("bp-starting");
  waiting.abort();
}
