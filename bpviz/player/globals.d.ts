/** Additions to the standard DOM types. */

import type { ViewMoment } from "./protocol.d.ts";

declare global {
  interface ParentNode {
    /** Scripts outside the player get the moment from its root element, since the URL lags behind playback. */
    querySelector(selectors: "[data-testid=bpviz-player]"): (HTMLElement & { currentMoment(): ViewMoment }) | null;
  }
}
