/** Copies laid-out elements into plain SVG shapes and text, which programs other than browsers can read too. */

import { contextOf, html, svg } from "../core/dom.js";

/**
 * @typedef {Map<Element, () => SVGElement[]>} Redrawn Shapes that replace an element, relative to its top left corner.
 */

const SHAPE_STYLES = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"];
const GEOMETRY = /^([xy][12]?|[cdr][xy]|[dr]|width|height|transform|points)$/;
const COLOUR = /(rgba?|color)\([^)]*\)/g;
const scratch = contextOf(html("canvas", { width: 1, height: 1 }));
/** @type {Map<string, {hex: string, alpha: number}>} */
const colours = new Map();

/** @param {number} value */
const round = (value) => Math.round(100 * value) / 100;

/**
 * Converts any CSS colour to hex and alpha, which every SVG reader supports.
 * @param {string} colour
 */
function toHex(colour) {
  const known = colours.get(colour);
  if (known) return known;
  scratch.clearRect(0, 0, 1, 1);
  Object.assign(scratch, { fillStyle: colour }).fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = scratch.getImageData(0, 0, 1, 1).data;
  const hex = `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
  colours.set(colour, { hex, alpha: alpha / 255 });
  return { hex, alpha: alpha / 255 };
}

/** @param {"fill" | "stroke"} name @param {string} colour */
function paint(name, colour, opacity = 1) {
  const { hex, alpha } = toHex(colour === "none" ? "transparent" : colour);
  const totalOpacity = round(alpha * opacity);
  return { [name]: totalOpacity ? hex : "none", [`${name}-opacity`]: totalOpacity % 1 ? totalOpacity : undefined };
}

/** @param {CSSStyleDeclaration} style */
const fontOf = (style) => ({
  "font-size": parseFloat(style.fontSize),
  "font-weight": Number(style.fontWeight) > 500 ? "bold" : undefined,
  "text-decoration": style.textDecorationLine === "line-through" ? "line-through" : undefined,
});

/** @param {string} address @param {Record<string, number>} place */
export function image(address, place) {
  const node = svg("image", place);
  node.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", address);
  return node;
}

/**
 * Copies an element of an inline SVG, with its computed styles as attributes.
 * @param {Element} node
 * @returns {SVGElement[]}
 */
function copyOf(node) {
  const style = getComputedStyle(node);
  const tag = /** @type {keyof SVGElementTagNameMap} */ (node.localName);
  if (style.display === "none" || tag === "mask") return [];
  const copy = svg(tag);
  for (const { name, value } of node.attributes) if (GEOMETRY.test(name)) copy.setAttribute(name, value);
  const isGroup = tag === "g";
  const attributes = {
    opacity: style.opacity !== "1" && style.opacity,
    ...(!isGroup && paint("fill", style.fill, Number(style.fillOpacity))),
    ...(!isGroup && tag !== "text" && style.stroke !== "none" && strokeOf(style)),
    ...(tag === "text" && { ...fontOf(style), "text-anchor": style.textAnchor }),
  };
  for (const [name, value] of Object.entries(attributes)) if (value) copy.setAttribute(name, String(value));
  if (node instanceof SVGTextElement) return textCopy(node, copy, style);
  copy.append(...[...node.children].flatMap(copyOf));
  return isGroup && !copy.firstChild ? [] : [copy];
}

/** @param {CSSStyleDeclaration} style */
const strokeOf = (style) => ({
  ...paint("stroke", style.stroke, Number(style.strokeOpacity)),
  ...Object.fromEntries(SHAPE_STYLES.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")])),
});

/**
 * PowerPoint knows neither `dominant-baseline` nor `paint-order`, so the text is moved, and its halo is a box.
 * @param {SVGTextElement} node
 * @param {SVGElement} copy
 * @param {CSSStyleDeclaration} style
 */
function textCopy(node, copy, style) {
  copy.textContent = node.textContent;
  if (!node.textContent) return [];
  const drop = style.dominantBaseline === "central" ? 0.35 * parseFloat(style.fontSize) : 0;
  copy.setAttribute("y", String(round(Number(node.getAttribute("y")) + drop)));
  if (style.stroke === "none") return [copy];
  const { x, y, width, height } = node.getBBox();
  return [svg("rect", { x: x - 1, y, width: width + 2, height, rx: 4, ...paint("fill", style.stroke) }), copy];
}

/**
 * A text's lines as they are wrapped.
 * @param {Text} node
 */
function linesOf(node) {
  const range = new Range();
  /** @type {{text: string, box: DOMRect}[]} */
  const lines = [];
  let at = 0;
  for (const letter of node.data) {
    range.setStart(node, at);
    at += letter.length;
    range.setEnd(node, at);
    const box = [...range.getClientRects()].findLast((one) => one.width);
    const line = lines.at(-1);
    if (line && (!box || /\s/.test(letter) || Math.abs(box.top - line.box.top) < 4)) line.text += letter;
    else if (box && /\S/.test(letter)) lines.push({ text: letter, box });
  }
  return lines;
}

/** @param {Text} node @param {CSSStyleDeclaration} style */
function textOf(node, style) {
  scratch.font = `${style.fontSize} ${style.fontFamily}`;
  const { fontBoundingBoxAscent: ascent } = scratch.measureText("");
  return linesOf(node).map(({ text, box }) =>
    svg(
      "text",
      { x: round(box.x), y: round(box.y + ascent), ...fontOf(style), ...paint("fill", style.color) },
      text.replace(/\s+/g, " ").trimEnd(),
    ),
  );
}

/**
 * An element's background and border.
 * @param {HTMLElement} node
 * @param {CSSStyleDeclaration} style
 */
function boxOf(node, style) {
  const bounds = node.getBoundingClientRect();
  const { a, b } = new DOMMatrix(style.transform);
  const line = parseFloat(style.borderTopWidth);
  const [width, height] = (b ? [node.offsetWidth, node.offsetHeight] : [bounds.width, bounds.height]).map(
    (n) => n - line,
  );
  const [x, y] = [bounds.x + (bounds.width - width) / 2, bounds.y + (bounds.height - height) / 2].map(round);
  const dashes = { dotted: `${line} ${line}`, dashed: `${3 * line} ${2 * line}` }[style.borderTopStyle];
  const stroke = line
    ? { ...paint("stroke", style.borderTopColor), "stroke-width": line, "stroke-dasharray": dashes }
    : {};
  if (line && !parseFloat(style.borderLeftWidth)) return [svg("path", { d: `M${x} ${y}h${width}`, ...stroke })];
  const stops = style.backgroundImage.match(COLOUR) ?? [];
  const id = `ramp${Math.round(x)}_${Math.round(y)}`;
  const fill = stops.length ? { fill: `url(#${id})` } : paint("fill", style.backgroundColor);
  if (!line && fill.fill === "none") return [];
  const rx = Math.min(parseFloat(style.borderTopLeftRadius), height / 2);
  const transform = b ? `rotate(${(180 * Math.atan2(b, a)) / Math.PI} ${x + width / 2} ${y + height / 2})` : undefined;
  const box = svg("rect", { x, y, width: round(width), height: round(height), rx, transform, ...fill, ...stroke });
  const ramp = stops.map((one, n) => svg("stop", { offset: n / (stops.length - 1), "stop-color": toHex(one).hex }));
  return ramp.length ? [svg("defs", {}, svg("linearGradient", { id }, ramp)), box] : [box];
}

/**
 * @param {Element} node
 * @param {Redrawn} redrawn
 * @returns {SVGElement[]} In the window's coordinates.
 */
function shapesOf(node, redrawn) {
  const style = getComputedStyle(node);
  if (style.display === "none" || style.visibility === "hidden") return [];
  const { x, y, width, height } = node.getBoundingClientRect();
  if (redrawn.has(node) || !(node instanceof HTMLElement)) {
    const shapes = redrawn.get(node)?.() ?? [...node.children].flatMap(copyOf);
    return shapes.length ? [svg("g", { transform: `translate(${round(x)} ${round(y)})` }, shapes)] : [];
  }
  if (node instanceof HTMLCanvasElement) return [image(node.toDataURL(), { x, y, width, height })];
  const inside = [...node.childNodes].flatMap((child) =>
    child instanceof Text ? textOf(child, style) : child instanceof Element ? shapesOf(child, redrawn) : [],
  );
  return [...boxOf(node, style), ...inside];
}

/**
 * @param {HTMLElement} element It is on the page, and neither zoomed nor cut off.
 * @param {Redrawn} redrawn
 * @param {number} width The picture's width in pixels.
 */
export function asSvg(element, redrawn, width) {
  const box = element.getBoundingClientRect();
  const file = svg(
    "svg",
    {
      width,
      height: Math.round((width * box.height) / box.width),
      viewBox: `0 0 ${box.width} ${box.height}`,
      "font-family": getComputedStyle(element).fontFamily,
    },
    svg("rect", { width: box.width, height: box.height, fill: "#ffffff" }),
    svg("g", { transform: `translate(${-box.x} ${-box.y})` }, shapesOf(element, redrawn)),
  );
  // The language decides the fallback font, which must be the one that the text was laid out in.
  file.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:lang", document.documentElement.lang || "en");
  // A user's names may hold characters that XML forbids.
  return new XMLSerializer().serializeToString(file).replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ");
}
