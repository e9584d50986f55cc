/** Train's network: its graph, the inspector of one unit or edge, and the dragging of a weight. */

import { setText } from "../../core/dom.js";
import { Flow } from "../../graph/flow.js";
import { Graph } from "../../graph/graph.js";
import { describePart, tooltipNodes } from "../../graph/parts.js";
import { Inspector } from "./inspector.js";
import { DragPanel } from "./drag-panel.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { Player } from "../../core/player.js"
 * @import { scalesFor } from "../../core/scales.js"
 * @import { Frame, Moment, Part, TrainScene } from "../../protocol.d.ts"
 * @import { DraggedWeights } from "./dragged-weights.js"
 */

/** @typedef {{selected: Part, showMeans: boolean, edges: Moment["edges"]}} Choices `showMeans` is means over all rows. */

/**
 * @typedef {object} NetworkListeners
 * @property {(part: Part) => void} onSelect
 * @property {(part: Part) => void} onDragStart The part must be selected and drawn, on a paused run, when this returns.
 * @property {(epoch: number) => unknown} onSeek
 * @property {() => void} onChange It needs drawing again.
 * @property {() => void} onTab The inspector shows another tab.
 * @property {() => void} onTrain On from the moved weights.
 */

const DRAG_PIXELS = 150; // pixels that drag a weight from 0 to the end of its reach

export class NetworkPicture {
  /**
   * @param {TrainScene} scene
   * @param {Player} player
   * @param {DraggedWeights} moves
   * @param {ChartSet} charts
   * @param {NetworkListeners} listeners
   */
  constructor(scene, player, moves, charts, { onSelect, onDragStart, onSeek, onChange, onTab, onTrain }) {
    const { t, host } = player;
    /** @param {number} layer @param {number} size */
    const onResize = (layer, size) => {
      const sizes = scene.graph.layers.map((one, n) => (n === layer ? size : one.size));
      player.dispatch({ settings: { hidden: sizes.slice(1, -1).filter(Boolean).join() } });
    };
    /** @param {Part} part @returns {(pixels: number) => void} */
    const grab = (part) => {
      onDragStart(part);
      const { value, reach } = this.moves;
      return (pixels) => this.#move(value + (reach * pixels) / DRAG_PIXELS);
    };
    this.t = t;
    this.moves = moves;
    this.graph = new Graph(scene.graph, t, {
      pictures: scene.result.kind === "surface",
      onSelect,
      onHover: onChange,
      onResize: host && onResize,
      drag: host && { isDraggable: (part) => part[0] === "e" && part in this.moves.scene.places, onDragStart: grab },
    });
    this.graph.hideNumbers = scene.moment.numbers !== "on";
    this.flow = new Flow(this.graph, scene.flowsBack);
    this.dragPanel = host && new DragPanel(scene.graph, moves, t, { onMove: (value) => this.#move(value), onTrain });
    this.inspector = new Inspector(scene.graph, t, charts, { onSeek, onSelect, onTab }, this.dragPanel);
    this.inspector.initialTab = scene.moment.inspect;
  }

  /** @param {DraggedWeights} moves Of another run of the same network. */
  follow(moves) {
    this.moves = moves;
    this.dragPanel?.follow(moves);
  }

  resize() {
    this.graph.resize();
    this.dragPanel?.curve?.plot();
  }

  /** @param {Choices} choices */
  choose({ selected, showMeans }) {
    const { graph, inspector, t } = this;
    const crowded = !graph.hideNumbers && graph.layout.edges.some((edge) => !edge.label);
    inspector.select(selected, selected ? describePart(graph.shape, selected, showMeans, t) : { title: "", rows: [] });
    setText(inspector.hint, t(crowded ? "numbers_crowded" : this.dragPanel ? "move.help" : "select_help"));
  }

  /**
   * The frame as it is with the weights that the viewer has moved.
   * @param {Frame} recorded
   * @param {Part} selected
   * @param {boolean} playing
   */
  withDraggedWeights(recorded, selected, playing) {
    const { moves, dragPanel, inspector } = this;
    moves.follow(dragPanel ? selected : "", playing ? undefined : recorded, inspector.showsCurve);
    inspector.setCurveAvailable(!playing && moves.place !== undefined);
    dragPanel?.draw();
    return moves.frame ?? recorded;
  }

  /** @param {Frame} frame @param {Choices} choices @param {ReturnType<typeof scalesFor>} scales @param {Palette} palette */
  draw(frame, { selected, showMeans, edges }, scales, palette) {
    const { graph } = this;
    const { hovered, drag } = graph;
    const values = {
      ...frame,
      ...(edges === "changes" && { weights: frame.weightChanges, biases: frame.biasChanges }),
      ...(showMeans && { outputs: frame.meanOutputs, errors: frame.meanErrors, targets: undefined, image: undefined }),
    };
    graph.draw(values, { ...scales, weights: scales[edges] }, palette, selected);
    this.flow.shown = { values, scales, palette };
    graph.showTooltip(
      hovered && !drag?.draggedPart ? tooltipNodes(describePart(graph.shape, hovered, showMeans, this.t), frame) : null,
    );
    this.inspector.draw(frame);
  }

  /** @param {number} value */
  #move(value) {
    if (!this.inspector.showsCurve) this.inspector.showTab(true);
    this.moves.move(value);
  }
}
