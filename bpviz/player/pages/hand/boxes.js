/** The boxes of one problem. What is typed into them is kept for the tab. */

import { html, markupNodes } from "../../core/dom.js";
import { keep, kept } from "../../core/kept.js";

/** @import { HandProblem, Marking } from "../../protocol.d.ts" */

const MAX_CHARACTERS = 40;

/**
 * Flips the sign of a typed value, for a notation that defines it with the opposite sign.
 * @param {string} text
 */
function negated(text) {
  const [, sign, rest] = text.trim().match(/^([-−–－+]?)(.*)$/s) ?? [];
  return rest && (sign && sign !== "+" ? rest : `-${rest}`);
}

export class Boxes {
  /**
   * @param {HandProblem} problem
   * @param {{onFocus: (box: number) => void, onChange: () => void, onHint?: () => void}} listeners
   */
  constructor(problem, { onFocus, onChange, onHint }) {
    this.name = problem.name;
    this.all = problem.groups.flatMap((group) => group.boxes);
    /** @type {HTMLInputElement[]} */
    this.fields = this.all.map(({ name, label, sign }, n) => {
      const [text, typedSign] = kept.hand?.[problem.name]?.[name] ?? ["", sign];
      /** @param {KeyboardEvent} event */
      const onkeydown = (event) => {
        if (event.key === "Enter" && !event.isComposing) this.fields[n + 1]?.focus();
        if (!onHint || !["?", "？"].includes(event.key)) return;
        event.preventDefault();
        onHint();
      };
      return html("input", {
        type: "text",
        value: typedSign === sign ? text : negated(text),
        maxlength: MAX_CHARACTERS,
        autocomplete: "off",
        spellcheck: "false",
        "aria-label": label,
        onkeydown,
        onfocus: () => onFocus(n),
        onchange: onChange,
        oninput: () => this.#edited(n),
      });
    });
    this.labels = this.all.map(({ symbol }, n) =>
      html("label.hand-box", {}, html("span", {}, markupNodes(symbol), " ="), this.fields[n]),
    );
    this.groups = problem.groups.flatMap(({ title, boxes }, n) => [
      html("b", {}, `${n + 1}. ${title}`),
      html(
        "div.hand-group",
        { role: "group", "aria-label": title },
        boxes.map((box) => this.labels[this.all.indexOf(box)]),
      ),
    ]);
  }

  get values() {
    return this.fields.map((field) => field.value);
  }

  /**
   * Ticks the values up to the first that is not right.
   * @param {Marking} marking
   * @param {string[]} values The values that were marked, which may have been edited since.
   */
  mark({ first }, values) {
    for (const [n, field] of this.fields.entries()) {
      field.ariaInvalid = String(n === first);
      const judged = n < (first ?? Infinity) && field.value === values[n] && values[n].trim() !== "";
      this.labels[n].classList.toggle("bp-hand-right", judged);
    }
  }

  clear() {
    for (const field of this.fields) field.value = "";
    keep({ hand: { ...kept.hand, [this.name]: {} } });
  }

  /** @param {number} n */
  #edited(n) {
    const { name, sign } = this.all[n];
    this.labels[n].classList.remove("bp-hand-right");
    keep({ hand: { ...kept.hand, [this.name]: { ...kept.hand?.[this.name], [name]: [this.fields[n].value, sign] } } });
  }
}
