/** As much of plotly.js as the player uses. */

export type Dash = "solid" | "dash" | "dot" | "dashdot";

export type Trace = {
  type?: "contour" | "heatmap";
  mode?: "lines" | "markers" | "lines+markers";
  x: ArrayLike<number>;
  y?: ArrayLike<number>;
  z?: number[][];
  zmin?: number;
  zmax?: number;
  yaxis?: "y" | "y2";
  line?: { color: string; dash?: Dash; width?: number };
  marker?: { color?: string; size?: number };
  colorscale?: (number | string)[][];
  colorbar?: Pick<Axis, "tickvals" | "ticktext"> & Record<"thickness" | "xpad" | "ypad" | "outlinewidth", number>;
  contours?: { coloring: "heatmap" };
};

export type Axis = {
  type?: "linear" | "log";
  /** On a log axis, in powers of ten. */
  range?: number[];
  autorange?: "reversed";
  fixedrange?: boolean;
  automargin?: boolean;
  color?: string;
  showgrid?: boolean;
  zeroline?: boolean;
  nticks?: number;
  dtick?: number | "D2";
  tickmode?: "array";
  tickvals?: number[];
  ticktext?: (string | number)[];
  tickformat?: string;
  exponentformat?: "e";
  minorloglabels?: "complete";
};

/** Plotly does not document these, but has no other way to tell where a value lies on screen. */
export type DrawnAxis = {
  type: Axis["type"];
  _offset: number;
  _length: number;
  /** Between pixels, data, and the linear scale, which for a log axis is the data's logarithm. */
  d2p(value: number): number;
  l2p(value: number): number;
  p2l(pixels: number): number;
};

/** Plotly adds these to an element when it first draws there. */
export type PlotElement = HTMLElement & {
  on?(event: "plotly_afterplot", listener: () => void): void;
  _fullLayout?: { xaxis: DrawnAxis; yaxis: DrawnAxis };
};

export type Plotly = {
  react(element: PlotElement, traces: Trace[], layout: object, config: object): Promise<unknown>;
  purge(element: PlotElement): void;
};
