/** A lesson's text, built from the tree that Python made of its Markdown. */

import { html } from "../../core/dom.js";

/** @import { Action, TextNode } from "../../protocol.d.ts" */

const MATHML = "http://www.w3.org/1998/Math/MathML";
const PAGE = /^(?:\.?\/)?(train|step|compare|check|lessons|)\/?(?:\?(.*))?$/;

/**
 * @param {TextNode} node
 * @param {(action: Action) => void} dispatch Follows a link to one of bpviz's own pages.
 * @returns {Node | string}
 */
export function build(node, dispatch) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  const inner = children.map((child) => build(child, dispatch));
  if (tag === "a") return link(String(attributes.href), inner, dispatch);
  if (tag[0] !== "m") return html(tag, attributes, inner);
  const element = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...inner);
  return element;
}

/** @param {string} href @param {(Node | string)[]} label @param {(action: Action) => void} dispatch */
function link(href, label, dispatch) {
  const [own, page, query] = PAGE.exec(href) ?? [];
  if (!own)
    return html("a", { href: /^data:/i.test(href) ? undefined : href, target: "_blank", rel: "noreferrer" }, label);
  const action = { page: page || "train", link: Object.fromEntries(new URLSearchParams(query)) };
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    dispatch(action);
  };
  return html("a", { href: `${page === "train" || !page ? "./" : page}?${query ?? ""}`, onclick }, label);
}
