/** The entry point that Streamlit's component calls, first to mount and then whenever its data changes. */

import { unpack } from "../core/packet.js";
import { Player } from "../core/player.js";
import { showPage } from "../pages/page.js";
import { keepMomentsOutOfHistory, takeRememberedMoment } from "./history.js";
import { sendAtOnce } from "./reports.js";
import { encodeGifOnServer } from "./server-gif.js";
import { ServerSource } from "./server-source.js";

/** @import { ServerScene } from "../protocol.d.ts" */

/**
 * @typedef {object} Component What Streamlit passes.
 * @property {HTMLElement} parentElement
 * @property {Uint8Array} data A scene.
 * @property {(name: "moment", value: object) => void} setStateValue
 * @property {(name: "action", value: object) => void} setTriggerValue
 */

/** @type {WeakMap<HTMLElement, Player>} */
const players = new WeakMap();

/**
 * @param {Component} component
 * @returns {() => void} Removes the player from the page.
 */
export function mount(component) {
  const parent = component.parentElement;
  const scene = /** @type {ServerScene} */ (unpack(component.data));
  // A lesson has no sidebar, but Streamlit keeps the previous page's until its script has run once more.
  const openedLesson = scene.lesson && !players.has(parent);
  const player = players.get(parent) ?? new Player(parent);
  players.set(parent, player);
  player.host = {
    report: (moment) => sendAtOnce(() => component.setStateValue("moment", moment)),
    dispatch: (action) => component.setTriggerValue("action", action),
    encodeGif: (frames, signal) => encodeGifOnServer(scene.gifUrl, frames, signal, player.t),
  };
  keepMomentsOutOfHistory(Object.keys(scene.moment).filter((name) => !["vs", "sheet", "size"].includes(name)));
  const remembered = ["train", "compare"].includes(scene.view) && takeRememberedMoment(scene.standsAt ?? "");
  Object.assign(scene.moment, remembered);
  showPage(player, scene, new ServerSource(scene));
  if (remembered || openedLesson) player.report(0);
  return () => {
    players.delete(parent);
    player.close();
  };
}
