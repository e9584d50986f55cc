/** The colour scales under Train's graph. */

import { html } from "../../core/dom.js";
import { term } from "../../core/terms.js";
import { legendEntry, weightsTitle } from "../../graph/legend.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { scalesFor } from "../../core/scales.js"
 * @import { Moment } from "../../protocol.d.ts"
 */

export class Legend {
  element = html("div.legend");
  drawn = "";

  /** @param {Translate} t */
  constructor(t) {
    this.t = t;
  }

  /**
   * Rebuilds the legend only if it has changed, since one of its terms may have the focus.
   * @param {ReturnType<typeof scalesFor>} scales
   * @param {{edges: Moment["edges"], showMeans: boolean, flowsBack: boolean}} shown
   * @param {Palette} palette
   */
  draw(scales, shown, palette) {
    const { t } = this;
    const { edges, showMeans, flowsBack } = shown;
    const drawn = JSON.stringify([scales, shown, palette.dark]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const mean = showMeans ? "mean_" : "";
    /** @param {string} key */
    const direction = (key) => html("span.hint.way", {}, t(key));
    const outputs = [term(t, "output", `legend_${mean}outputs`), direction("flows_forward")];
    const errors = [term(t, "error", `legend_${mean}errors`), flowsBack ? direction("flows_back") : ""];
    this.element.replaceChildren(
      legendEntry("weights", edges === "weights" ? weightsTitle(t) : t("legend_changes"), scales[edges], palette),
      legendEntry("outputs", outputs, scales.outputs, palette),
      legendEntry("errors", errors, scales.errors, palette, showMeans),
    );
  }
}
