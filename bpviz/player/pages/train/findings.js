/** Why is the network not learning? A one-line summary, which opens into the findings and the advice. */

import { html } from "../../core/dom.js";
import { requestUntilDone } from "../../core/source.js";
import { blockNode } from "../report/report.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Source } from "../../core/source.js"
 * @import { Advice, Finding, Settings } from "../../protocol.d.ts"
 */

export class Findings {
  /**
   * @type {{trained: number, findings?: Finding[], adviceComplete?: boolean, searching?: boolean} | null} Null while the run
   *   is training.
   */
  result = null;

  /**
   * @param {Translate} t
   * @param {Source} source
   * @param {{onToggle: () => void, onShow: (finding: Finding) => void, onTry?: (settings: Settings) => void}}
   *   listeners
   */
  constructor(t, source, listeners) {
    this.t = t;
    this.source = source;
    this.listeners = listeners;
    this.open = false;
    this.line = html("button.link.findings-line", {
      hidden: true,
      title: t("health.open"),
      "aria-expanded": "false",
      onclick: listeners.onToggle,
    });
    this.list = html("div.findings-list", { tabindex: 0, role: "group", "aria-label": t("health.title") });
    this.advice = html("div.advice", { role: "status" });
    this.title = html("b");
    this.card = html(
      "section.card.findings",
      {},
      html(
        "div.heading",
        {},
        this.title,
        html(
          "button.link.close",
          { "aria-label": t("health.close"), title: t("health.close"), onclick: listeners.onToggle },
          "✕",
        ),
      ),
      html("div.findings-body", {}, this.list, this.advice),
    );
    this.#show();
  }

  /**
   * @param {number | null} trained The epoch at which the training has ended or was stopped, or null while it goes on.
   *   The findings are fetched for it.
   */
  async setFinalEpoch(trained) {
    if (trained === (this.result?.trained ?? null)) return;
    this.result = trained === null ? null : { trained };
    this.advice.replaceChildren();
    this.#show();
    const { result } = this;
    const packet = result && (await this.source.request("findings", { trained: result.trained }).catch(() => null));
    if (!result || result !== this.result) return;
    if (packet) result.findings = packet.findings;
    else this.result = null; // so that the next call tries again
    this.#show();
    this.#fetchAdvice();
  }

  toggle() {
    this.open = !this.open;
    this.line.setAttribute("aria-expanded", String(this.open));
    this.#showLine();
    this.#fetchAdvice();
  }

  #showLine() {
    const { t } = this;
    const findings = this.result?.findings;
    const titles = findings?.map((finding) => finding.title).join(" · ");
    this.line.hidden = !titles && !this.open;
    this.line.textContent = titles || t(findings ? "health.none" : "health.waiting");
    this.line.classList.toggle("bp-alarm", Boolean(titles));
  }

  #show() {
    const { t, listeners } = this;
    const findings = this.result?.findings;
    this.#showLine();
    this.title.textContent = t(!findings ? "health.waiting" : findings.length ? "health.title" : "health.none");
    /** @param {Finding} finding */
    const entry = (finding) => {
      if (finding.report)
        return html("div.finding.report-words", {}, html("b", {}, finding.title), finding.report.map(blockNode));
      const show = html("button.link", { onclick: () => listeners.onShow(finding) }, t("health.show"));
      return html("div.finding", {}, html("b", {}, finding.title), html("p", {}, finding.evidence, " ", show));
    };
    const nothing = html("p", {}, t(findings ? "health.healthy" : "health.waiting_help"));
    this.list.replaceChildren(...(findings?.length ? findings.map(entry) : [nothing]));
  }

  /** The trial runs cost the server some seconds, so they go on only while the panel is open. */
  async #fetchAdvice() {
    const { t, result } = this;
    if (!this.open || !this.listeners.onTry || !result?.findings?.length || result.adviceComplete || result.searching)
      return;
    this.advice.replaceChildren(html("p", {}, t("health.trying"), " ", html("progress", { "aria-hidden": "true" })));
    result.searching = true;
    try {
      await requestUntilDone({
        // The server gives a request with `done` above 0 a low priority, which all of these should have.
        request: (count) => this.source.request("advice", { trained: result.trained, done: count + 1 }),
        isWanted: () => this.open && result === this.result,
        onResponse: (advice) => {
          result.adviceComplete = advice.finished;
          if (advice.finished) this.#showAdvice(advice);
          return advice.finished;
        },
      });
    } catch {
      const again = html("button.link", { onclick: () => this.#fetchAdvice() }, t("health.again"));
      this.advice.replaceChildren(html("p", {}, t("health.failed"), " ", again));
    }
    result.searching = false;
  }

  /** @param {Advice} advice */
  #showAdvice({ offer, words }) {
    const button =
      offer && html("button.offer", { onclick: () => this.listeners.onTry?.(offer.settings) }, offer.label);
    this.advice.replaceChildren(...(button ? [button] : []), html("p", {}, words));
  }

  close() {
    this.result = null;
  }
}
