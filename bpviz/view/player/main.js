/** The entry point that Streamlit's component calls, first to mount and then whenever its data changes. */

import { CompareView } from "./compare.js";
import { CheckView } from "./check.js";
import { keepMomentsOutOfHistory, momentBeforeReload } from "./history.js";
import { unpack } from "./packet.js";
import { ReportView } from "./report.js";
import { ServerSource } from "./source.js";
import { Stage } from "./stage.js";
import { StepView } from "./step.js";
import { TrainView } from "./train.js";

const VIEWS = { train: TrainView, step: StepView, compare: CompareView, check: CheckView, report: ReportView };
const stages = new WeakMap();

/** @returns {() => void} Takes the player off the page. */
export function mount(component) {
  const parent = component.parentElement;
  const scene = unpack(component.data);
  if (!stages.has(parent)) stages.set(parent, new Stage(parent));
  const stage = stages.get(parent);
  stage.host = component;
  keepMomentsOutOfHistory(Object.keys(scene.moment).filter((name) => name !== "vs"));
  const left = ["train", "compare"].includes(scene.view) && momentBeforeReload();
  Object.assign(scene.moment, left);
  if (stage.id !== scene.id) stage.show(VIEWS[scene.view], scene, new ServerSource(scene));
  if (left) stage.report();
  return () => {
    stages.delete(parent);
    stage.close();
  };
}
