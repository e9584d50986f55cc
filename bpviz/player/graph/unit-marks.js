/** The SVG marks of one unit: a disc for its output, a square for its bias and a diamond for its error. */

import { setText, svg } from "../core/dom.js";
import { brief } from "../core/format.js";

/** Shortens a caption to a width, measured on a canvas context. Its end stays, since that tells x from x². */
export function fitText(context, text, width) {
  if (context.measureText(text).width <= width) return text;
  const [start, end] = [[...text].slice(0, -2).slice(0, 60), [...text].slice(-2).join("")];
  while (start.length && context.measureText(`${start.join("")}…${end}`).width > width) start.pop();
  return `${start.join("")}…${end}`;
}

export class UnitMarks {
  /**
   * @param {Record<string, any>} unit Its names.
   * @param {{x: number, y: number}} place
   * @param {{radius: number, rich: boolean, beside: boolean}} layout
   * @param {{caption: string, output: boolean}} extras
   */
  constructor(unit, { x, y }, { radius, rich, beside, spelled }, { caption, output }) {
    const text = (name, dx, dy, anchor = "middle") =>
      svg("text", { x: dx, y: dy, "text-anchor": anchor, "data-value": name });
    const size = rich ? 11 : Math.max(6, Math.min(11, 0.65 * radius));
    const [markX, markY] =
      rich && !beside ? [-22, radius + 10] : [(beside ? 0.9 : 0.72) * radius, (spelled ? 1 : 0.8) * radius];
    const half = 0.72 * size;
    this.disc = svg("circle", { r: radius, class: "bp-disc" });
    this.square = svg("rect", {
      x: markX - size / 2,
      y: -markY - size / 2,
      width: size,
      height: size,
      rx: 1.5,
      class: "bp-mark",
    });
    this.diamond = svg("path", {
      d: `M${markX} ${markY - half}l${half} ${half} ${-half} ${half} ${-half} ${-half}z`,
      class: "bp-mark",
    });
    // Where there is no room for numbers, a bar across a mark says that its value is negative.
    const bar = (x, y, reach) => svg("path", { d: `M${x - reach} ${y}h${2 * reach}`, "stroke-width": 1.6 });
    this.bars = rich
      ? {}
      : {
          biases: bar(markX, -markY, size / 3),
          errors: bar(markX, markY, size / 3),
          outputs: bar(-radius / 4, 0.62 * radius, radius / 5),
        };
    this.name = svg(
      "text",
      { y: rich ? -10 : 0, "text-anchor": "middle", class: "bp-unit-name" },
      radius >= 10 ? unit.name : "",
    );
    this.numbers = rich
      ? {
          outputs: text("outputs", 0, 6),
          biases: text("biases", markX + 10, -markY, "start"),
          errors: text("errors", markX + 10, markY, "start"),
        }
      : {};
    const roomy = !caption || spelled || (radius >= 14 && !beside);
    if (spelled && output)
      this.numbers = {
        outputs: text("spelled-outputs", radius + 68, -8, "start"),
        errors: text("errors", radius + 68, 8, "start"),
      };
    this.inked = rich ? [this.name, this.numbers.outputs] : [this.name];
    this.target = output && roomy ? text("targets", radius + 7, caption ? 8 : 0, "start") : null;
    const side = {
      x: output ? radius + 7 : -radius - 6,
      y: this.target ? -8 : 0,
      "text-anchor": output ? "start" : "end",
    };
    this.element = svg(
      "g",
      { transform: `translate(${x} ${y})`, "data-unit": unit.name },
      [
        this.disc,
        this.square,
        this.diamond,
        ...Object.values(this.bars),
        this.name,
        this.target,
        ...Object.values(this.numbers),
      ],
      svg("text", { ...side, class: "bp-caption" }, caption),
    );
  }

  /** A value that is NaN is not shown. */
  draw(n, values, scales, palette, targetSymbol) {
    const level = scales.outputs.level(values.outputs[n]);
    this.disc.setAttribute("fill", Number.isNaN(level) ? palette.paper : palette.outputs.colour(level));
    paint(this.square, values.biases[n], scales.weights, palette.weights);
    paint(this.diamond, values.errors[n], scales.errors, palette.errors);
    for (const [name, bar] of Object.entries(this.bars)) {
      const [scale, ramp] = name === "biases" ? [scales.weights, palette.weights] : [scales[name], palette[name]];
      bar.setAttribute("stroke", values[name][n] < 0 ? ramp.inkOn(scale.level(values[name][n])) : "none");
    }
    const ink = palette.outputs.inkOn(level);
    if (ink !== this.ink) for (const node of this.inked) node.style.setProperty("fill", ink);
    this.ink = ink;
    for (const [name, node] of Object.entries(this.numbers)) setText(node, brief(values[name][n]));
    if (this.target)
      setText(
        this.target,
        values.targets && !Number.isNaN(values.targets[n])
          ? `${targetSymbol} = ${brief(values.targets[n]).replace(/\.0+$/, "")}`
          : "",
      );
  }
}

function paint(mark, value, scale, ramp) {
  const absent = Number.isNaN(value);
  mark.classList.toggle("bp-absent", absent);
  if (!absent) mark.setAttribute("fill", ramp.colour(scale.level(value)));
}
