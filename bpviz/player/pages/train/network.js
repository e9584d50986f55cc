/** Train's network: its graph, the inspector of one unit or edge, and the dragging of a weight. */

import { setText } from "../../core/dom.js";
import { Flow } from "../../graph/flow.js";
import { Graph } from "../../graph/graph.js";
import { describePart, tipFor } from "../../graph/parts.js";
import { Inspector } from "./inspector.js";
import { MovePanel } from "./move-panel.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { Player } from "../../core/player.js"
 * @import { scalesFor } from "../../core/scales.js"
 * @import { Frame, Moment, Part, TrainScene } from "../../protocol.d.ts"
 * @import { Moves } from "./moves.js"
 */

/** @typedef {{selected: Part, summary: boolean, edges: Moment["edges"]}} Choices `summary` is means over all rows. */

/**
 * @typedef {object} NetworkListeners
 * @property {(part: Part) => void} onSelect
 * @property {(part: Part) => void} onGrab The part must be selected and drawn, on a paused run, when this returns.
 * @property {(epoch: number) => unknown} onSeek
 * @property {() => void} onChange It needs drawing again.
 * @property {() => void} onTab The inspector shows another tab.
 * @property {() => void} onTrain On from the moved weights.
 */

const PULL = 150; // pixels that drag a weight from 0 to the end of its reach

export class NetworkPicture {
  /**
   * @param {TrainScene} scene
   * @param {Player} player
   * @param {Moves} moves
   * @param {ChartSet} charts
   * @param {NetworkListeners} listeners
   */
  constructor(scene, player, moves, charts, { onSelect, onGrab, onSeek, onChange, onTab, onTrain }) {
    const { t, host } = player;
    /** @param {number} layer @param {number} size */
    const onResize = (layer, size) => {
      const sizes = scene.graph.layers.map((one, n) => (n === layer ? size : one.size));
      player.dispatch({ settings: { hidden: sizes.slice(1, -1).filter(Boolean).join() } });
    };
    /** @param {Part} part @returns {(pixels: number) => void} */
    const grab = (part) => {
      onGrab(part);
      const { value, reach } = this.moves;
      return (pixels) => this.#move(value + (reach * pixels) / PULL);
    };
    this.t = t;
    this.moves = moves;
    this.graph = new Graph(scene.graph, t, {
      pictures: scene.result.kind === "surface",
      onSelect,
      onHover: onChange,
      onResize: host && onResize,
      drag: host && { takes: (part) => part[0] === "e" && part in this.moves.scene.places, onGrab: grab },
    });
    this.graph.quiet = scene.moment.numbers !== "on";
    this.flow = new Flow(this.graph, scene.flowsBack);
    this.mover = host && new MovePanel(scene.graph, moves, t, { onMove: (value) => this.#move(value), onTrain });
    this.inspector = new Inspector(scene.graph, t, charts, { onSeek, onSelect, onTab }, this.mover);
    this.inspector.opening = scene.moment.inspect;
  }

  /** @param {Moves} moves Of another run of the same network. */
  follow(moves) {
    this.moves = moves;
    this.mover?.follow(moves);
  }

  resize() {
    this.graph.resize();
    this.mover?.curve?.plot();
  }

  /** @param {Choices} choices */
  choose({ selected, summary }) {
    const { graph, inspector, t } = this;
    const crowded = !graph.quiet && graph.layout.edges.some((edge) => !edge.label);
    inspector.select(selected, selected ? describePart(graph.shape, selected, summary, t) : { title: "", rows: [] });
    setText(inspector.hint, t(crowded ? "numbers_crowded" : this.mover ? "move.help" : "select_help"));
  }

  /**
   * The frame as it is with the weights that the viewer has moved.
   * @param {Frame} recorded
   * @param {Part} selected
   * @param {boolean} playing
   */
  withMoves(recorded, selected, playing) {
    const { moves, mover, inspector } = this;
    moves.follow(mover ? selected : "", playing ? undefined : recorded, inspector.curved);
    inspector.offerCurve(!playing && moves.place !== undefined);
    mover?.draw();
    return moves.frame ?? recorded;
  }

  /** @param {Frame} frame @param {Choices} choices @param {ReturnType<typeof scalesFor>} scales @param {Palette} palette */
  draw(frame, { selected, summary, edges }, scales, palette) {
    const { graph } = this;
    const { hovered, drag } = graph;
    const values = {
      ...frame,
      ...(edges === "changes" && { weights: frame.weightChanges, biases: frame.biasChanges }),
      ...(summary && { outputs: frame.meanOutputs, errors: frame.meanErrors, targets: undefined, image: undefined }),
    };
    graph.draw(values, { ...scales, weights: scales[edges] }, palette, selected);
    this.flow.shown = { values, scales, palette };
    graph.showTip(hovered && !drag?.held ? tipFor(describePart(graph.shape, hovered, summary, this.t), frame) : null);
    this.inspector.draw(frame);
  }

  /** @param {number} value */
  #move(value) {
    if (!this.inspector.curved) this.inspector.turn(true);
    this.moves.move(value);
  }
}
