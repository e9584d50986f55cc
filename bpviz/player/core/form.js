/** A form for settings. Python describes its controls, and each change is sent back to Python. */

import { html, segmentedButtons, setChildren, setPressed } from "./dom.js";

/** @import { Control } from "../protocol.d.ts" */

/** @typedef {{element: HTMLElement, show: (value: string) => void, update?: (control: Control) => void}} Widget */
/** @typedef {(control: Control, id: string, change: (value: string) => void) => Widget} WidgetFactory */

/** @type {Record<Control["kind"], WidgetFactory>} */
const WIDGETS = {
  text({ empty, steps }, id, change) {
    const box = html("input", { id, placeholder: empty, autocomplete: "off", onchange: () => change(box.value) });
    /** @type {HTMLButtonElement[]} */
    const buttons = steps.map(([, label], way) => {
      const onclick = () => {
        box.value = buttons[way].value;
        change(box.value);
      };
      return html("button", { type: "button", "aria-label": label, title: label, onclick }, way ? "+" : "−");
    });
    return {
      element: steps.length ? html("span.stepped", {}, box, buttons) : box,
      show: (value) => (box.value = value),
      update: (control) => {
        for (const [way, [value]] of control.steps.entries()) buttons[way].value = value;
      },
    };
  },
  switch(_, id, change) {
    const box = html("input", { id, type: "checkbox", onchange: () => change(box.checked ? "on" : "off") });
    return { element: box, show: (value) => (box.checked = value === "on") };
  },
  slider({ bounds: [min, max, step] }, id, change) {
    /** @param {string} value */
    const show = (value) => (slider.value = output.value = value);
    const listeners = { oninput: () => show(slider.value), onchange: () => change(slider.value) };
    const [slider, output] = [html("input", { id, type: "range", min, max, step, ...listeners }), html("output")];
    return { element: html("span.group", {}, slider, output), show };
  },
  menu({ choices }, id, change) {
    const options = choices.map(([value, name]) => html("option", { value }, name));
    const menu = html("select", { id, onchange: () => change(menu.value) }, options);
    return { element: menu, show: (value) => (menu.value = value) };
  },
  buttons({ choices, label, value }, _, change) {
    const element = segmentedButtons(
      choices.map(([value, label]) => ({ value, label })),
      value,
      change,
    );
    element.setAttribute("aria-label", label);
    return { element, show: (value) => setPressed(element.children, (n) => choices[n][0] === value) };
  },
  several({ choices, label }, _, change) {
    /** @type {string[]} */
    let chosen = [];
    /** @param {string} value */
    const toggle = (value) => {
      show((chosen.includes(value) ? chosen.filter((one) => one !== value) : [...chosen, value]).join());
      change(chosen.join());
    };
    /** @param {string} value */
    const show = (value) => {
      chosen = value.split(",").filter(Boolean);
      setPressed(buttons, (n) => chosen.includes(choices[n][0]));
    };
    const buttons = choices.map(([value, name]) => html("button", { onclick: () => toggle(value) }, name));
    const element = html("span.several", { role: "group", "aria-label": label }, buttons);
    return { element, show };
  },
};

let controlCount = 0;

export class Form {
  element = html("div.form");
  /** @type {Map<string, Widget & {value: string, description: string}>} By each control's key. */
  fields = new Map();

  /** @param {(settings: Record<string, string>) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /**
   * A control that stays the same is left alone, with its focus and whatever is being typed into it.
   * @param {Control[]} controls
   */
  show(controls) {
    const [before, focused] = [this.fields, document.activeElement];
    const focusedKey = [...before].find(([, field]) => field.element.contains(focused))?.[0];
    this.fields = new Map();
    for (const control of controls) {
      const [existing, description] = [
        before.get(control.key),
        JSON.stringify({ ...control, value: "", steps: control.steps.length }),
      ];
      const field =
        existing?.description === description ? existing : { ...this.#field(control), description, value: "\0" };
      if (field.value !== control.value) field.show(control.value);
      field.update?.(control);
      this.fields.set(control.key, Object.assign(field, { value: control.value }));
    }
    const elements = [...this.fields.values()].map((field) => field.element);
    setChildren(this.element, elements);
    if (focusedKey && !focused?.isConnected) this.fields.get(focusedKey)?.element.querySelector("select")?.focus();
  }

  /** @param {Control} control @returns {Widget} */
  #field(control) {
    const id = `bp-control-${++controlCount}`;
    const widget = WIDGETS[control.kind](control, id, (value) => {
      Object.assign(this.fields.get(control.key) ?? {}, { value });
      this.onChange({ [control.name]: value });
    });
    const label = html("label", { for: id, title: control.help }, control.label);
    return { ...widget, element: html(`div.field.field-${control.kind}`, {}, label, widget.element) };
  }
}
