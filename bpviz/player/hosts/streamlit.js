/** The entry point that Streamlit's component calls, first to mount and then whenever its data changes. */

import { CompareView } from "../pages/compare/compare.js";
import { CheckView } from "../pages/check/check.js";
import { keepMomentsOutOfHistory, momentBeforeReload } from "./history.js";
import { unpack } from "../core/packet.js";
import { ReportView } from "../pages/report/report.js";
import { ServerSource } from "./server-source.js";
import { Player } from "../core/player.js";
import { StepView } from "../pages/step/step.js";
import { TrainView } from "../pages/train/train.js";

const VIEWS = { train: TrainView, step: StepView, compare: CompareView, check: CheckView, report: ReportView };
const players = new WeakMap();

/** @returns {() => void} Takes the player off the page. */
export function mount(component) {
  const parent = component.parentElement;
  const scene = unpack(component.data);
  if (!players.has(parent)) players.set(parent, new Player(parent));
  const player = players.get(parent);
  player.host = component;
  keepMomentsOutOfHistory(Object.keys(scene.moment).filter((name) => name !== "vs"));
  const left = ["train", "compare"].includes(scene.view) && momentBeforeReload();
  Object.assign(scene.moment, left);
  if (player.id !== scene.id) player.show(VIEWS[scene.view], scene, new ServerSource(scene));
  if (left) player.report();
  return () => {
    players.delete(parent);
    player.close();
  };
}
