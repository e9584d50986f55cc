/** The SVG marks of one unit: a disc for its output, a square for its bias and a diamond for its error. */

import { compact } from "../core/arrays.js";
import { setText, svg } from "../core/dom.js";
import { formatShort } from "../core/format.js";

/**
 * @import { ColourRamp, Palette } from "../core/palette.js"
 * @import { Scale } from "../core/scales.js"
 * @import { Unit } from "../protocol.d.ts"
 * @import { Scales, Values } from "./graph.js"
 * @import { Layout, UnitPlace } from "./layout.js"
 */

const LINE_HEIGHT = 16;
const QUANTITIES = /** @type {const} */ (["biases", "errors", "outputs"]);

/** @typedef {Partial<Record<(typeof QUANTITIES)[number], SVGElement>>} Marks */

export class UnitMarks {
  textColour = "";

  /**
   * @param {Unit} unit
   * @param {UnitPlace} place
   * @param {Layout} layout
   * @param {{caption: string[], output: boolean, onlyUnit: boolean, hideNumbers: boolean, alwaysNamed: boolean, format: (value: number) =>
   *   string}} extras
   *   The caption is in lines.
   */
  constructor(unit, { x, y, entryX }, layout, { caption, output, onlyUnit, hideNumbers, alwaysNamed, format }) {
    this.format = format;
    const { radius, showsNumbers, numbersBelow, outputColumns, oneLine } = layout;
    const numbersBeside = layout.numbersBeside && !(output && onlyUnit);
    /** @param {string} name @param {number} dx @param {number} dy @param {string} [anchor] */
    const text = (name, dx, dy, anchor = "middle") =>
      svg("text", { x: dx, y: dy, "text-anchor": anchor, "data-value": name });
    const size = showsNumbers ? 11 : Math.max(6, Math.min(11, 0.65 * radius));
    const hasTargetRoom = !caption.length || outputColumns || onlyUnit || (radius >= 14 && !numbersBeside);
    const lines = oneLine ? 1 : caption.length + Number(output && hasTargetRoom);
    const [middle, below] = [(entryX + radius - x) / 2, Math.max(radius, (LINE_HEIGHT * lines) / 2) + 9];
    const corner = [(numbersBeside ? 0.9 : 0.72) * radius, (outputColumns ? 1 : 0.8) * radius];
    const stacked = showsNumbers && !numbersBeside;
    const [markX, markY] = stacked ? [-22, radius + 10] : numbersBelow ? [middle - 24, below + 15] : corner;
    const [squareX, squareY] = stacked && !hideNumbers ? [markX, -markY] : [corner[0], -corner[1]];
    const half = (showsNumbers ? 0.92 : 0.8) * size;
    this.disc = svg("circle", { r: radius, class: "bp-disc" });
    this.square = svg("rect", {
      x: squareX - size / 2,
      y: squareY - size / 2,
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
    /** @param {number} x @param {number} y @param {number} halfWidth */
    const bar = (x, y, halfWidth) => svg("path", { d: `M${x - halfWidth} ${y}h${2 * halfWidth}`, "stroke-width": 1.6 });
    /** @type {Marks} */
    this.bars = showsNumbers
      ? {}
      : {
          biases: bar(squareX, squareY, size / 3),
          ...(!numbersBelow && {
            errors: bar(markX, markY, size / 3),
            outputs: bar(-radius / 4, 0.62 * radius, radius / 5),
          }),
        };
    this.name = svg(
      "text",
      { y: showsNumbers ? -10 : 0, "text-anchor": "middle", class: "bp-unit-name" },
      showsNumbers || (radius >= 10 && alwaysNamed) ? unit.name : "",
    );
    /** @type {Marks} */
    this.numbers = showsNumbers
      ? {
          outputs: text("outputs", 0, 6),
          biases: text("biases", markX + 10, -markY, "start"),
          errors: text("errors", markX + 13, markY, "start"),
        }
      : {};
    if (numbersBelow)
      this.numbers = { outputs: text("outputs", middle, below), errors: text("errors", markX + 10, markY, "start") };
    if (outputColumns && output)
      this.numbers = {
        outputs: text("spelled-outputs", radius + 68, oneLine ? 0 : -8, "start"),
        errors: text("errors", radius + (oneLine ? 116 : 68), oneLine ? 0 : 8, "start"),
      };
    this.textsOnDisc = compact([this.name, showsNumbers && this.numbers.outputs]);
    /** @param {number} n */
    const line = (n) => LINE_HEIGHT * (Math.min(n, lines - 1) - (lines - 1) / 2);
    this.target =
      output && hasTargetRoom ? text("targets", radius + (oneLine ? 25 : 7), line(caption.length), "start") : null;
    const side = { x: output ? radius + 7 : -radius - 6, "text-anchor": output ? "start" : "end", class: "bp-caption" };
    this.element = svg(
      "g",
      { transform: `translate(${x} ${y})`, "data-unit": unit.name, class: numbersBelow && "bp-under" },
      [
        this.disc,
        this.square,
        this.diamond,
        ...Object.values(this.bars),
        this.name,
        this.target,
        ...Object.values(this.numbers),
      ],
      caption.map((words, n) => svg("text", { ...side, y: line(n) }, words)),
    );
  }

  /**
   * A value that is NaN is not shown.
   * @param {number} n
   * @param {Values} values
   * @param {Scales} scales
   * @param {Palette} palette
   * @param {string} targetSymbol
   * @param {boolean} withBias Whether to write the bias as a number.
   */
  draw(n, values, scales, palette, targetSymbol, withBias) {
    const level = scales.outputs.level(values.outputs[n]);
    this.disc.setAttribute("fill", Number.isNaN(level) ? palette.paper : palette.outputs.colour(level));
    paint(this.square, values.biases[n], scales.weights, palette.weights);
    paint(this.diamond, values.errors[n], scales.errors, palette.errors);
    for (const name of QUANTITIES) {
      const [value, number] = [values[name][n], this.numbers[name]];
      const kind = name === "biases" ? "weights" : name;
      this.bars[name]?.setAttribute(
        "stroke",
        value < 0 ? palette[kind].textColourOn(scales[kind].level(value)) : "none",
      );
      if (number) setText(number, name === "biases" && !withBias ? "" : this.format(value));
    }
    const textColour = palette.outputs.textColourOn(level);
    if (textColour !== this.textColour) for (const node of this.textsOnDisc) node.style.setProperty("fill", textColour);
    this.textColour = textColour;
    if (this.target)
      setText(
        this.target,
        values.targets && !Number.isNaN(values.targets[n])
          ? `${targetSymbol} = ${formatShort(values.targets[n]).replace(/\.0+$/, "")}`
          : "",
      );
  }
}

/** @param {SVGElement} mark @param {number} value @param {Scale} scale @param {ColourRamp} ramp */
function paint(mark, value, scale, ramp) {
  const absent = Number.isNaN(value);
  mark.classList.toggle("bp-absent", absent);
  if (!absent) mark.setAttribute("fill", ramp.colour(scale.level(value)));
}
