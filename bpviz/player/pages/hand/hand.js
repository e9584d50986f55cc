/** An update worked by hand: the choice of a problem, above the problem itself. */

import { html, segmentedButtons } from "../../core/dom.js";
import { Exercise } from "./exercise.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { HandScene, ViewMoment } from "../../protocol.d.ts"
 */

/**
 * Problems are numbered, so an earlier one is easy to return to. After a sheet with a student's name or ID comes
 * problem 1.
 * @param {string} sheet
 */
const nextSheet = (sheet) => (/^\d{1,3}$/.test(sheet) ? Number(sheet) + 1 : 1);

export class HandView {
  moment = {};

  /** @param {HandScene} scene @param {Player} player @param {Source} source */
  constructor(scene, player, source) {
    const { t } = player;
    const practice = scene.moment.work === "practice";
    /** @param {ViewMoment} moment */
    const go = (moment) => player.dispatch({ moment });
    this.exercise = scene.problem && new Exercise(scene, player, source.ofRun(scene.problem.token, scene.limit));
    this.graph = this.exercise?.graph;
    const kinds = /** @type {const} */ ([
      { value: "practice", label: t("hand.practice") },
      { value: "own", label: t("hand.own") },
    ]);
    const sheet = html("input.hand-sheet", {
      value: scene.sheet,
      title: t("hand.sheet_help"),
      "aria-label": t("hand.sheet"),
      autocomplete: "off",
      onchange: () => go({ sheet: sheet.value }),
    });
    const size = html(
      "select",
      { "aria-label": t("hand.size"), onchange: () => go({ size: size.value }) },
      scene.sizes.map((one) => html("option", { selected: one === scene.size }, one)),
    );
    const choices = practice
      ? [
          html("label", {}, t("hand.sheet"), sheet),
          html("label", {}, t("hand.size"), size),
          html("button", { onclick: () => go({ sheet: nextSheet(scene.sheet) }) }, t("hand.another")),
        ]
      : [html("button", { onclick: () => player.dispatch({ page: "step" }) }, t("hand.to_step"))];
    const task = scene.problem && practice;
    this.element = html(
      practice ? "div.by-hand" : "div.by-hand.hand-own",
      {},
      html(
        "div.toolbar",
        {},
        segmentedButtons(kinds, scene.moment.work, (work) => go({ work })),
        choices,
      ),
      html(
        "p.hand-task",
        { role: scene.problem ? undefined : "alert" },
        task && html("b", {}, t("hand.task")),
        task && html("span.hint", {}, t("hand.exams")),
        scene.notes.join(" "),
      ),
      this.exercise?.cards,
    );
  }

  start() {
    this.exercise?.check();
  }

  close() {}

  resize() {
    this.graph?.resize();
    this.draw();
  }

  draw() {
    this.exercise?.draw();
    this.element.dataset.ok = String(this.exercise?.marking?.ok ?? "");
  }
}
