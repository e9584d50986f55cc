/** Writes a lesson file that opens at the present moment, as a template for a lecturer. */

import { queryString } from "../core/format.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { PageScene, Settings } from "../protocol.d.ts"
 */

const PLAIN = /^([\w.,;:|+-]+( [\w.,;:|+-]+)*)?$/; // anything else would not survive as a line of the header

/**
 * @param {PageScene} scene
 * @param {Settings} now The moment, and any settings that are not yet the scene's.
 * @param {Translate} t
 */
export function lessonFile({ view, about, display }, now, t) {
  const entries = Object.entries({ ...about?.link, ...now }).filter(
    ([name, value]) => String(value) !== about?.start?.[name],
  );
  const others = entries.filter(([, value]) => !PLAIN.test(String(value)));
  const header = [
    ["title", about?.name],
    ["page", view],
    ["notation", display.notation],
    ...entries.filter((entry) => !others.includes(entry)),
    ...(others.length ? [["link", `?${queryString(Object.fromEntries(others))}`]] : []),
  ];
  return ["---", ...header.map(([name, value]) => `${name}: ${value}`.trim()), "---", t("save.lesson_text")].join("\n");
}
