/** Train's network: its graph, the inspector of one unit or edge, and the dragging of a weight. */

import { setText } from "../../core/dom.js";
import { Flow } from "../../graph/flow.js";
import { Graph } from "../../graph/graph.js";
import { describeCell, describePart, tooltipNodes } from "../../graph/parts.js";
import { hiddenUnits } from "../../graph/unit-pictures.js";
import { Inspector } from "./inspector.js";
import { DragPanel } from "./drag-panel.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { Player } from "../../core/player.js"
 * @import { scalesFor } from "../../core/scales.js"
 * @import { Frame, Moment, Part, TrainScene } from "../../protocol.d.ts"
 * @import { DraggedWeights } from "./dragged-weights.js"
 * @import { Selection } from "./selection.js"
 */

/**
 * @typedef {object} NetworkListeners
 * @property {(part: Part) => void} onSelect
 * @property {(part: Part) => void} onDragStart The part must be selected and drawn, on a paused run, when this returns.
 * @property {(epoch: number) => unknown} onSeek
 * @property {() => void} onChange The picture needs to be drawn again.
 * @property {() => void} onChoose The viewer has changed a tab or a switch.
 * @property {() => void} onTrain The viewer wants to train on from the dragged weights.
 */

const DRAG_PIXELS = 150; // a drag of this length moves a weight from 0 to the end of its range

export class NetworkPicture {
  /**
   * @param {TrainScene} scene
   * @param {Player} player
   * @param {DraggedWeights} draggedWeights
   * @param {ChartSet} charts
   * @param {NetworkListeners} listeners
   */
  constructor(scene, player, draggedWeights, charts, { onSelect, onDragStart, onSeek, onChange, onChoose, onTrain }) {
    const { t, host } = player;
    /** @param {number} layer @param {number} size */
    const onResize = (layer, size) => {
      const sizes = scene.graph.layers.map((one, n) => (n === layer ? size : one.size));
      player.dispatch({ settings: { hidden: sizes.slice(1, -1).filter(Boolean).join() } });
    };
    /** @param {Part} part @returns {(pixels: number) => void} */
    const grab = (part) => {
      onDragStart(part);
      const { value, reach } = this.draggedWeights;
      return (pixels) => this.#move(value + (reach * pixels) / DRAG_PIXELS);
    };
    this.t = t;
    this.wide = scene.wide;
    this.draggedWeights = draggedWeights;
    this.graph = new Graph(scene.graph, t, {
      pictures: scene.result.kind === "surface" || scene.result.kind === "curve",
      wide: scene.wide,
      nameNeedsValue: true,
      onSelect,
      onHover: onChange,
      onResize: host && onResize,
      drag: host && {
        isDraggable: (part) => part[0] === "e" && part in this.draggedWeights.scene.places,
        onDragStart: grab,
      },
    });
    this.graph.hideNumbers = scene.moment.numbers !== "on";
    this.flow = new Flow(this.graph, scene.flowsBack);
    this.dragPanel =
      host && new DragPanel(scene.graph, draggedWeights, t, { onMove: (value) => this.#move(value), onTrain });
    this.inspector = new Inspector(scene.graph, t, charts, { onSeek, onSelect, onTab: onChoose }, this.dragPanel);
    this.inspector.initialTab = scene.moment.inspect;
  }

  /** @param {DraggedWeights} draggedWeights Those of another run of the same network. */
  setDraggedWeights(draggedWeights) {
    this.draggedWeights = draggedWeights;
    this.dragPanel?.setDraggedWeights(draggedWeights);
  }

  /** The hidden unit under the pointer, as one of a frame's pictures. */
  get hoveredUnit() {
    const { hovered, shape } = this.graph;
    const n = hovered[0] === "u" ? Number(hovered.slice(1)) : -1;
    const [picture, of] = [n - shape.layers[0].shown, hiddenUnits(shape)];
    return picture >= 0 && picture < of ? { picture, of, title: shape.units[n].title } : undefined;
  }

  /** @param {Selection} selection */
  select({ part, showMeans }) {
    const { graph, inspector, t } = this;
    const crowded = !graph.hideNumbers && graph.layout.edges.some((edge) => !edge.label);
    inspector.select(part, part ? describePart(graph.shape, part, showMeans, t) : { title: "", rows: [] });
    const usual = graph.options.wide?.strips.length ? "strip_help" : this.dragPanel ? "move.help" : "select_help";
    setText(inspector.hint, t(crowded ? "numbers_crowded" : usual));
  }

  /**
   * Returns the frame with the dragged weights, or the recorded one if there are none. Also updates the drag panel.
   * @param {Frame} recorded
   * @param {Part} selected
   * @param {boolean} playing
   */
  withDraggedWeights(recorded, selected, playing) {
    const { draggedWeights, dragPanel, inspector } = this;
    draggedWeights.follow(dragPanel ? selected : "", playing ? undefined : recorded, inspector.showsCurve);
    inspector.setCurveAvailable(!playing && draggedWeights.place !== undefined);
    dragPanel?.draw();
    return draggedWeights.frame ?? recorded;
  }

  /**
   * @param {Frame} frame
   * @param {Selection} selection
   * @param {Moment["edges"]} edges
   * @param {ReturnType<typeof scalesFor>} scales
   * @param {Palette} palette
   */
  draw(frame, { part, showMeans }, edges, scales, palette) {
    const { graph } = this;
    const { hovered, hoveredCell, drag } = graph;
    const values = {
      ...frame,
      ...(edges === "changes" && {
        weights: frame.weightChanges,
        biases: frame.biasChanges,
        weightMaps: frame.changeMaps,
        weightMapScales: frame.changeMapScales,
      }),
      ...(showMeans && { outputs: frame.meanOutputs, errors: frame.meanErrors, targets: undefined, image: undefined }),
      ...(showMeans && { stripOutputs: frame.stripMeanOutputs, stripErrors: frame.stripMeanErrors }),
    };
    graph.draw(values, { ...scales, weights: scales[edges] }, palette, part);
    this.flow.shown = { values, scales, palette };
    const description = hovered
      ? describePart(graph.shape, hovered, showMeans, this.t)
      : hoveredCell && describeCell(graph.shape, this.wide, hoveredCell, values, showMeans, this.t);
    graph.showTooltip(description && !drag?.draggedPart ? tooltipNodes(description, frame) : null);
  }

  /** @param {number} value */
  #move(value) {
    if (!this.inspector.showsCurve) this.inspector.showTab(true);
    this.draggedWeights.move(value);
  }
}
