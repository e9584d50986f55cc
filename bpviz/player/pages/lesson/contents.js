/** The list of all lessons, with a mark on those that are done in this browser. */

import { html } from "../../core/dom.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Lesson } from "../../protocol.d.ts"
 */

const KEY = "bpviz.done";
/** @type {Set<string>} */
const done = new Set();

/** @param {string} [name] A lesson that is done now. */
export function markDone(name) {
  if (name) done.add(name);
  try {
    for (const earlier of JSON.parse(localStorage.getItem(KEY) ?? "[]")) done.add(earlier);
    localStorage.setItem(KEY, JSON.stringify([...done]));
  } catch {
    // An iframe may have no storage. Then the marks stay in memory only.
  }
}

/** @param {Lesson} lesson @param {Translate} t @param {(name: string) => void} open */
export function contents({ chapters, name }, t, open) {
  markDone();
  const chapter = chapters.find(({ lessons }) => lessons.some((one) => one.name === name)) ?? chapters[0];
  const n = chapter.lessons.findIndex((one) => one.name === name) + 1;
  /** @param {{name: string, title: string}} one */
  const entry = (one) =>
    html(
      "button",
      { "aria-current": one.name === name && "page", onclick: () => open(one.name) },
      html(
        "span.tick",
        done.has(one.name) ? { role: "img", "aria-label": t("lesson.done") } : {},
        done.has(one.name) && "✓",
      ),
      one.title,
    );
  const menu = html(
    "details.contents.popup",
    { onclick: ({ target }) => target instanceof HTMLButtonElement && menu.removeAttribute("open") },
    html(
      "summary",
      {},
      html("span", {}, t("lesson.place", { chapter: chapter.title, n, count: chapter.lessons.length })),
      html("span.link", {}, t("lesson.contents")),
    ),
    html(
      "nav",
      { "aria-label": t("lesson.contents") },
      chapters.map(({ title, lessons }) => html("div", {}, html("b", {}, title), lessons.map(entry))),
    ),
  );
  const marks = chapter.lessons.map((one) =>
    html(`i${done.has(one.name) ? ".done" : ""}${one.name === name ? ".here" : ""}`),
  );
  return [menu, html("div.marks", {}, marks)];
}
