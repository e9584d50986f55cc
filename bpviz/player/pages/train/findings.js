/** Why is it not learning? One quiet line, which opens into the findings, the advice and two charts of the errors. */

import { html, symbols } from "../../core/dom.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { Subject } from "../../charts/chart.js"
 * @import { Translate } from "../../core/format.js"
 * @import { Source } from "../../core/source.js"
 * @import { Advice, Finding, Frame, Settings, TrainScene } from "../../protocol.d.ts"
 */

export class Findings {
  /** @type {{trained: number, findings?: Finding[], advised?: boolean, trying?: boolean} | null} A run at rest. */
  subject = null;

  /**
   * @param {TrainScene} scene
   * @param {Translate} t
   * @param {Source} source
   * @param {ChartSet} charts
   * @param {{onToggle: () => void, onShow: (finding: Finding) => void, onTry?: (settings: Settings) => void,
   *   onSeek: (epoch: number) => unknown}} listeners
   */
  constructor(scene, t, source, charts, listeners) {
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
    this.list = html("div.findings-list");
    this.advice = html("div.advice", { role: "status" });
    this.title = html("b");
    this.card = html("section.card.findings", {}, this.title, this.list, this.advice);
    const placed = scene.charts.filter(({ place }) => place === "findings");
    this.charts = placed.map(({ name }) => charts.chart(name, { onClick: listeners.onSeek }));
    this.strip = html(
      "section.card.errors",
      {},
      placed.map(({ title }, n) => html("div.column", {}, html("b", {}, symbols(title)), this.charts[n].element)),
    );
    this.#show();
  }

  /** @param {number | null} trained The epoch at which the training rests, or null while it goes on. */
  async follow(trained) {
    if (trained === (this.subject?.trained ?? null)) return;
    this.subject = trained === null ? null : { trained };
    this.advice.replaceChildren();
    this.#show();
    const { subject } = this;
    const packet = subject && (await this.source.request("findings", { trained: subject.trained }).catch(() => null));
    if (!subject || subject !== this.subject) return;
    if (packet) subject.findings = packet.findings;
    else this.subject = null; // so that the next call asks again
    this.#show();
    this.#advise();
  }

  toggle() {
    this.open = !this.open;
    this.line.setAttribute("aria-expanded", String(this.open));
    this.#showLine();
    this.#advise();
  }

  #showLine() {
    const { t } = this;
    const findings = this.subject?.findings;
    const titles = findings?.map((finding) => finding.title).join(" · ");
    this.line.hidden = !findings && !this.open;
    this.line.textContent = titles || t(findings ? "health.none" : "health.waiting");
    this.line.classList.toggle("bp-alarm", Boolean(titles));
  }

  #show() {
    const { t, listeners } = this;
    const findings = this.subject?.findings;
    this.#showLine();
    this.title.textContent = t(!findings ? "health.waiting" : findings.length ? "health.title" : "health.none");
    /** @param {Finding} finding */
    const entry = (finding) => {
      const show = html("button.link", { onclick: () => listeners.onShow(finding) }, t("health.show"));
      return html("div.finding", {}, html("b", {}, finding.title), html("p", {}, finding.evidence, " ", show));
    };
    const nothing = html("p", {}, t(findings ? "health.healthy" : "health.waiting_help"));
    this.list.replaceChildren(...(findings?.length ? findings.map(entry) : [nothing]));
  }

  /** The trials cost the server some seconds, so they go on only while the panel is open. */
  async #advise() {
    const { t, subject } = this;
    if (!this.open || !this.listeners.onTry || !subject?.findings?.length || subject.advised || subject.trying) return;
    this.advice.replaceChildren(html("p", {}, t("health.trying"), " ", html("progress", { "aria-hidden": "true" })));
    subject.trying = true;
    // A piece with `done` above 0 yields to what other viewers are waiting to see, as all of these should.
    for (let done = 1; this.open && !subject.advised; done++) {
      const advice = await this.source.request("advice", { trained: subject.trained, done }).catch(() => null);
      if (subject !== this.subject) return;
      if (!advice) {
        const again = html("button.link", { onclick: () => this.#advise() }, t("health.again"));
        this.advice.replaceChildren(html("p", {}, t("health.failed"), " ", again));
        break;
      }
      subject.advised = advice.finished;
      if (advice.finished) this.#offer(advice);
    }
    subject.trying = false;
  }

  /** @param {Advice} advice */
  #offer({ offer, words }) {
    const button =
      offer && html("button.offer", { onclick: () => this.listeners.onTry?.(offer.settings) }, offer.label);
    this.advice.replaceChildren(...(button ? [button] : []), html("p", {}, words));
  }

  /** @param {Subject} subject */
  plot(subject) {
    for (const chart of this.charts) chart.show(this.open ? subject : undefined);
  }

  /** @param {Frame} frame */
  draw({ epoch }) {
    if (this.open) for (const chart of this.charts) chart.cursor(epoch);
  }

  close() {
    this.subject = null;
  }
}
