/** What the page holds beyond the standard DOM. */

import type { ViewMoment } from "./protocol.d.ts";

declare global {
  interface ParentNode {
    /** Scripts outside the player ask its root element where it stands, since the URL lags playback. */
    querySelector(selectors: "[data-testid=bpviz-player]"): (HTMLElement & { currentMoment(): ViewMoment }) | null;
  }
}
