/** The static site's frame around the player: the navigation, the tools, the settings and the notices. */

import { html, segmentedButtons, setText } from "../../core/dom.js";
import { Form } from "../../core/form.js";
import copyLink from "../copy-link.js";

/** @import { Shell } from "../../protocol.d.ts" */

/** @param {string} page */
export const pathOf = (page) => new URL(page === "train" ? "./" : `${page}/`, document.baseURI).pathname;

export class ShellView {
  header = html("header.player.shell");
  settings = html("aside.player.shell.settings");
  problems = html("div", { role: "alert", hidden: true });
  /** Repeats the problems, since on a narrow screen the settings are far below the notices. */
  settingsProblem = html("div.refusal-beside", { "aria-hidden": "true" });
  notes = html("div", { role: "status", hidden: true });
  parts = html("div.player.shell.parts");
  main = html("main", {}, this.parts, html("div.notices", {}, this.problems, this.notes));
  footer = html("div.hint");
  /** @type {Map<string, {element: HTMLElement, title: HTMLElement, form: Form}>} */
  groups = new Map();
  drawn = "";

  /** @param {(...message: unknown[]) => void} send */
  constructor(send) {
    this.send = send;
    this.settings.append(this.settingsProblem, this.footer);
    document.body.replaceChildren(this.header, this.settings, this.main);
  }

  /** @param {Shell} shell */
  show(shell) {
    document.body.classList.toggle("bp-present", shell.presenting);
    this.showNotices(shell.problems, shell.notes);
    const drawn = JSON.stringify([shell.page, shell.part, shell.display, shell.presenting]);
    if (drawn !== this.drawn) this.#drawTools(shell);
    this.drawn = drawn;
    this.settings.hidden = !shell.groups.length;
    for (const [name, title, controls] of shell.groups) {
      const group = this.groups.get(name) ?? this.#addGroup(name);
      setText(group.title, title);
      group.form.show(controls);
    }
    for (const [name, { element }] of this.groups) element.hidden = !shell.groups.some(([shown]) => shown === name);
  }

  /** @param {string} problems @param {string} [notes] */
  showNotices(problems, notes = "") {
    this.main.classList.toggle("bp-noted", Boolean(problems || notes));
    Object.assign(this.problems, { textContent: problems, hidden: !problems });
    this.settingsProblem.textContent = problems;
    Object.assign(this.notes, { textContent: notes, hidden: !notes });
  }

  /** @param {string} name */
  #addGroup(name) {
    const [title, form] = [html("summary"), new Form((settings) => this.send("apply", { settings }))];
    const group = { title, form, element: html("details", { open: name === "main" }, title, form.element) };
    this.footer.before(group.element);
    this.groups.set(name, group);
    return group;
  }

  /** @param {Shell} shell */
  #drawTools({ page, part, pages, choices, display, presenting, text, linkText }) {
    const { send } = this;
    const focused = [...this.header.querySelectorAll("a, button, input")].findIndex((one) =>
      one.matches(":focus-visible"),
    );
    /** @param {[string, string]} named */
    const tab = ([name, title]) => {
      /** @param {MouseEvent} event */
      const onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        send("navigate", name);
      };
      return html("a", { href: pathOf(name), "aria-current": name === page && "page", onclick }, title);
    };
    /**
     * @param {string} label
     * @param {[string, string][]} named
     * @param {string} chosen
     * @param {(value: string) => void} choose
     */
    const buttons = (label, named, chosen, choose) => {
      const options = named.map(([value, label]) => ({ value, label }));
      const element = segmentedButtons(options, chosen, choose);
      element.setAttribute("aria-label", text[label]);
      return element;
    };
    const onchange = () => send("choose", { present: presenting ? "off" : "on" });
    const switches = /** @type {const} */ (["notation", "lang"]).map((name) =>
      html(
        "div.field",
        {},
        text[`${name}.label`],
        buttons(`${name}.label`, choices[name], display[name], (value) => send("choose", { [name]: value })),
      ),
    );
    const menu = html(
      "details.menu.display-menu",
      {},
      html("summary", {}, text["tools.display"]),
      html("div", {}, switches),
    );
    menu.addEventListener("keydown", ({ key }) => key === "Escape" && menu.removeAttribute("open"));
    menu.open = focused >= 0 && Boolean(this.header.querySelector("details[open]"));
    const copy = html("span");
    copyLink({ parentElement: copy, data: { text: linkText, display, private: [] } });
    this.header.replaceChildren(
      html("img", { src: new URL("../../../logo.svg", import.meta.url).href, alt: "bpviz" }),
      html("nav", {}, pages.map(tab)),
      menu,
      html("label", {}, html("input", { type: "checkbox", checked: presenting, onchange }), text["tools.present"]),
      copy,
    );
    /** @type {NodeListOf<HTMLElement>} */ (this.header.querySelectorAll("a, button, input"))[focused]?.focus();
    /** @type {[string, string][]} */
    const parts = ["gradient", "hand"].map((name) => [name, text[`diagnose.page.${name}`]]);
    this.parts.hidden = page !== "check";
    this.main.classList.toggle("bp-with-parts", page === "check");
    this.parts.replaceChildren(
      buttons("diagnose.page.part", parts, part, (part) => send("apply", { afterwards: { part } })),
    );
    this.footer.replaceChildren(text.left_out, " ", html("a", { href: "licenses/index.txt" }, text.licences));
  }
}
