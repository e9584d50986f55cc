/** What to compare: a preset comparison or one more run, and the epoch at which the runs fork. */

import { html, segmentedButtons } from "../../core/dom.js";
import { Form } from "../../core/form.js";
import { formatInteger } from "../../core/format.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { CompareScene } from "../../protocol.d.ts"
 */

/** @param {CompareScene} scene @param {Player} player */
function addRunMenu({ changeable }, player) {
  const { t } = player;
  let value = "";
  const form = new Form((settings) => ([value] = Object.values(settings)));
  const onchange = () => {
    const control = changeable[setting.selectedIndex];
    value = control.value;
    form.show([control]);
  };
  const names = changeable.map(({ name, label }) => html("option", { selected: name === "rate" }, label));
  const setting = html("select", { onchange }, names);
  onchange();
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    player.dispatch({ add: [changeable[setting.selectedIndex].name, value] });
  };
  // A button without a type would submit the form, which segmented buttons must not do.
  /** @param {MouseEvent} event */
  const onclick = (event) => event.target instanceof HTMLButtonElement && event.preventDefault();
  return html(
    "details.menu.popup.one-change",
    {},
    html("summary", {}, t("compare.add")),
    html(
      "div",
      {},
      html(
        "form.form",
        { onsubmit },
        html("label.field", {}, t("compare.what"), setting),
        html("div", { onclick }, form.element),
        html("input.offer", { type: "submit", value: t("compare.fork") }),
        html("span.hint", {}, t("compare.fork_help")),
      ),
    ),
  );
}

/**
 * The choice between forking at the start and at the epoch that Train last showed. A run that ends sooner is forked at
 * its end.
 * @param {CompareScene} scene
 * @param {Player} player
 */
function forkChoice({ fork, moment, restarts }, player) {
  const { t } = player;
  const epochs = [...new Set([0, fork, Number(moment.epoch)])];
  if (restarts || epochs.length === 1)
    return html("span.hint", {}, t(restarts ? "compare.restarts" : "compare.from_help"));
  const options = epochs.map((value) => ({
    value,
    label: t(value ? "compare.from_epoch" : "compare.from_start", { epoch: formatInteger(value) }),
  }));
  const choice = segmentedButtons(options, fork, (fork) => player.dispatch({ afterwards: { fork } }));
  choice.setAttribute("aria-label", t("compare.from"));
  return choice;
}

/** @param {CompareScene} scene @param {Player} player */
export function forkBar(scene, player) {
  /** @param {string} vs */
  const ready = (vs) =>
    html(
      "button",
      { "aria-pressed": String(vs === scene.active), onclick: () => player.dispatch({ afterwards: { vs } }) },
      player.t(`compare.ready.${vs}`),
    );
  return html("div.forking", {}, scene.ready.map(ready), addRunMenu(scene, player), forkChoice(scene, player));
}
