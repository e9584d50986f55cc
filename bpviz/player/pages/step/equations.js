/** Equations with their numbers, a sentence, and the engine's own lines. */

import { compact } from "../../core/arrays.js";
import { html, markupNodes } from "../../core/dom.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Calculation, ChainRule, Equation } from "../../protocol.d.ts"
 */

/** @param {Equation} equation @param {Translate} t */
export function equationNode({ left, symbols: formula, numbers, result, mistaken, logged }, t) {
  const sides = [
    html("span.formula", {}, "= ", markupNodes(formula)),
    numbers !== result && html("span.numbers", {}, "= ", markupNodes(numbers)),
    html("b.answer", {}, "= ", result),
    mistaken && html("span.alarm", {}, t("step.mistaken", { value: mistaken })),
    logged && html(logged.differs ? "span.alarm" : "span.hint", {}, t("step.logged", { value: logged.value })),
  ];
  return html("div.equation", {}, html("span.left", {}, markupNodes(left)), html("span.sides", {}, sides));
}

/** @param {Calculation | ChainRule} working @param {Translate} t @returns {HTMLElement[]} */
export function workingNodes({ matrix, equations, sentence }, t) {
  return compact([
    html("p.sentence", {}, sentence),
    equations.length > 0 &&
      html(
        "div.equations",
        {},
        equations.map((one) => equationNode(one, t)),
      ),
    matrix && html("div.matrix-form", {}, markupNodes(matrix)),
  ]);
}

/** @param {Calculation | ChainRule} working */
export const codeNodes = ({ code }) =>
  code.map((line) => html("div", {}, html("code", {}, line.code), html("span.hint", {}, line.place)));
