// The state of the Explore page: the run that is watched, its layers and the marked rows, joined into pictures.

import { Fold } from "../map/feature_space.js";
import { MapFigure } from "../map/figure.js";
import { FigureGestures } from "../map/figure_gestures.js";
import { unitAt } from "../map/geometry.js";
import { Legend } from "../map/legend.js";
import { pictureOf, rowsTaken, withoutWeights } from "../map/picture.js";
import { afterPaint, byId, element, onThemeChange, problem, setProps } from "../shared/dom.js";
import { clusterNames, onClusterNames, renameCluster } from "../state/cluster_names.js";
import { readZoom, zoomText } from "../state/link.js";
import { select, selectedRows } from "../state/selection.js";
import { streamOf } from "../state/stream.js";
import { currentView, updateView } from "../state/view.js";
import { Curves } from "./curves.js";
import { showMeasures } from "./measures.js";
import { FrameReporter, isOnShow } from "./shown_frame.js";
import { PlaybackBar } from "./playback_bar.js";
import { Player } from "./player.js";
import { RowPointer } from "./row_pointer.js";
import { between } from "./scrub.js";
import { Slider } from "./slider.js";
import { connectTools } from "./tools.js";
import { askForRun } from "./watcher.js";

const TYPED_SETTING_MS = 1500; // A field reports a little after the last key.

export class Explore {
  /** @type {Player | null} */
  player = null;
  /** Row numbers: those selected, and those picked out in the table. They hold across frames. */
  selection = selectedRows();
  /** @type {number[]} */
  marked = [];
  /** While a question asks for a point, this takes the row nearest to a click. @type {((row: number) => void) | null} */
  onPoint = null;
  /** @type {(Layers & {sheet: HTMLImageElement | null}) | null} */
  #layers = null;
  /** @type {Layers | null} */
  #decoding = null;
  /** @type {Picture | null} */
  #picture = null;
  /** @type {string[]} */
  #notes = [];
  /** @type {unknown[]} */
  #drawn = [];
  /** The selection before each of the last two clicks. @type {(number[] | null)[]} */
  #beforeClicks = [];
  #isRefused = false;
  #trainedAt = -Infinity;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
    this.pointer = new RowPointer(signal);
    this.bar = new PlaybackBar(() => this.player);
    this.reporter = new FrameReporter(signal);
    this.fold = new Fold(signal);
    this.curves = new Curves(signal);
    this.slider = new Slider({
      family: () => (this.#picture && !this.#isRefused ? this.player?.run.family : undefined),
      redraw: () => this.show(),
      release: (kappa) => {
        this.#trainedAt = -Infinity;
        this.change({ kappa });
      },
    }, signal);
    this.map = Object.assign(new MapFigure(), { ariaLabel: "The map. Plus and minus zoom, and the arrow keys then move it." });
    byId("map").replaceChildren(this.map);
    this.map.draw(null);
    this.map.addEventListener("drawn", () => this.#showNotes());
    this.gestures = new FigureGestures(this.map, {
      hover: (position) => this.#hover(position),
      click: (click) => this.#click(click),
      select: (gesture, adds) => this.#select(gesture, adds),
      zoom: (zoom) => signal.aborted || updateView({ zoom: zoom && zoomText(zoom) }),
      reset: () => this.#reset(),
    }, signal);
    connectTools(this.gestures);
    this.map.zoom = readZoom(currentView().zoom);
    this.legend = new Legend(byId("legend"), {
      clearSelection: () => select([]),
      rename: (clusters, code, name) => {
        if (this.#picture) renameCluster(this.#picture, clusters, code, name);
        this.show({ force: true });
      },
    });
    onThemeChange(() => this.show({ force: true }), signal);
    onClusterNames(() => this.show({ force: true }), signal);
    // On the way down, while a dropdown or a dialog that this key closes is still open.
    addEventListener("keydown", ({ key }) => key === "Escape" && !hasPopUp() && this.pin(null), { capture: true, signal });
    signal.addEventListener("abort", () => this.player?.close());
  }

  /** @param {ViewChanges} settings */
  change(settings) {
    updateView(settings);
    this.watch();
  }

  /** Plays the forming from its start, even of a map that is known, or whose settings were only just typed. */
  train() {
    [this.#trainedAt, this.slider.sliding] = [performance.now(), null];
    this.player?.restart();
  }

  /** Moves to the run that the view describes. @param {import("./player.js").Start} start */
  async watch(start = {}) {
    const answer = await askForRun();
    if (!answer || this.signal.aborted) return;
    this.#isRefused = "error" in answer;
    const kept = this.player ? " The map is of the last settings that worked." : "";
    byId("problem").replaceChildren(...("error" in answer ? [problem(answer.error + kept)] : []));
    if ("id" in answer) {
      updateView({ ...currentView(), ...answer.link });
      if (answer.id !== this.player?.run.id) this.#play(answer, start);
    }
    this.show();
  }

  /** @param {Layers} layers */
  async setLayers(layers) {
    this.#decoding = layers;
    const sheet = layers.prototypes.sheet ? element("img", { src: layers.prototypes.sheet }) : null;
    await sheet?.decode();
    if (layers !== this.#decoding || layers.shown.run !== this.player?.run.id) return;
    this.#layers = { ...layers, sheet };
    this.show();
  }

  /** @param {number | null} row */
  pin(row) {
    this.pointer.pin(row);
    if (row !== null && !isInSight("one-step")) setProps("readings", { value: "measures" });
    this.show();
  }

  show({ force = false } = {}) {
    if (this.signal.aborted) return;
    const { player, slider } = this;
    this.bar.show(player, this.#isRefused, this.#layers !== null);
    slider.settle(player);
    if (!player) return;
    player.isHeld = !this.#layers;
    // Dash's work would hold up the picture, unless the picture waits for it.
    if (!this.#layers) this.#tell();
    else if (player.hasPolled) afterPaint().then(() => player === this.player && this.#tell());
    // Until the next run's first frame, the last map stays, so that the slider never blinks.
    const map = this.#mapOnShow(player);
    if (!map || !this.#layers) return;
    const hasWeights = !slider.sliding && isOnShow(this.#layers.shown, player);
    const marks = { selection: this.selection, marked: this.marked, pinned: this.pointer.pinned };
    const causes = [slider.sliding?.kappa, map.frame, map.history?.scene, this.#layers, hasWeights, ...Object.values(marks)];
    if (!force && causes.every((cause, i) => cause === this.#drawn[i])) return;
    this.#drawn = causes;
    const look = hasWeights ? this.#layers : withoutWeights(this.#layers);
    this.#picture = pictureOf(map, look, { ...marks, clusterNames: clusterNames() });
    this.#notes = [look.points, look.units, look.prototypes, look.paths].flatMap((layer) => layer?.note ?? []);
    byId("readings").dataset.isBehind = String(!hasWeights);
    this.map.draw(this.#picture);
    this.fold.draw(this.#picture);
    showMeasures(this.#picture, map.kappa ?? map.scene.kappa);
    this.curves.draw(map.history);
  }

  /** @param {Run} run @param {import("./player.js").Start} start */
  #play(run, start) {
    const before = this.player?.run;
    this.player?.close();
    const replays = start.replays || performance.now() - this.#trainedAt < TYPED_SETTING_MS;
    this.player = new Player(run, () => this.show(), { skipsPlayback: this.slider.sliding !== null, ...start, replays });
    if (!before || before.ground === run.ground) return;
    [this.#picture, this.#layers, this.#drawn] = [null, null, []];
    this.gestures.zooming.zoomTo(null);
    this.map.draw(null);
    this.fold.draw(null);
    this.legend.clear();
    showMeasures(null);
    this.curves.draw(null);
  }

  /**
   * The player's frame or, while κ is dragged through a sweep, the nearest of its maps.
   * @param {Player} player
   * @returns {{scene: Scene, frame: Frame, places?: Places, kappa?: number, history: import("./curves.js").History | null} | null}
   */
  #mapOnShow({ stream: { scene, frames }, frame, index }) {
    const { sliding, stops } = this.slider;
    if (!sliding || !this.#picture) {
      return scene && frame ? { scene, frame, history: { scene, frames: frames.slice(0, index + 1) } } : null;
    }
    const stop = between(stops, sliding.kappa, this.#picture.scene);
    const stream = streamOf(stop.run);
    stream.fetchOnce(() => this.show());
    return { ...stop, scene: this.#picture.scene, history: stream.scene && stream.isComplete ? { scene: stream.scene, frames: stream.frames } : null };
  }

  #tell() {
    const [player, layers] = [this.player, this.#layers];
    if (!player || this.signal.aborted || this.bar.isDragged) return;
    const isRewound = !player.isPlaying && player.frame && !player.isAtEnd;
    updateView({ frame: player.restsAt ?? (isRewound ? player.index : null) });
    const isInPanel = this.pointer.hovered !== null || this.pointer.pinned !== null || isInSight("planes");
    const isOnMap = [layers?.points, layers?.units, layers?.prototypes].some((layer) => layer?.usesWeights);
    this.reporter.tell(player, layers?.shown, isInPanel || isOnMap);
  }

  /** They stand beneath Plotly's legend. */
  #showNotes() {
    if (this.#picture) this.legend.show(this.#picture, this.map.showing, this.selection?.length ?? 0, this.#notes);
    byId("legend").style.setProperty("--beneath", `${this.map.querySelector(".legend .bg")?.getAttribute("height") ?? 0}px`);
  }

  /** @param {import("../map/picture.js").Gesture} gesture @param {boolean} adds */
  #select(gesture, adds) {
    if (this.map.shown) select(rowsTaken(this.map.shown, gesture), adds);
  }

  /** @param {number | null} position */
  #hover(position) {
    this.map.pointAt(position);
    if (position === null || this.signal.aborted) this.pointer.leave();
    else this.pointer.hover(position, this.map, this.player?.run.thumbnails ?? null);
  }

  /** A double click shows the whole map, and undoes what its clicks selected. On the whole map it clears the selection. */
  #reset() {
    select((this.map.zoom && this.#beforeClicks[0]) ?? []);
    this.gestures.zooming.zoomTo(null);
  }

  /** Where no row can be meant, a click takes the unit, or its cluster. @param {import("../map/gestures.js").Click} click */
  #click({ place, position, isTouch, adds }) {
    if (!this.#picture) return;
    this.#beforeClicks = [...this.#beforeClicks.slice(-1), this.selection];
    const { scene, unitLayer } = this.#picture;
    const { viewport } = this.map;
    const nearest = this.onPoint && viewport?.nearest(this.#picture.places, viewport.toPixel(...place));
    if (typeof nearest === "number") return this.onPoint?.(scene.rows[nearest]);
    const withUnitTool = this.gestures.tool === "unit" || this.map.showing === "pictures";
    if (position !== null && !withUnitTool) {
      if (adds) return select([scene.rows[position]], true);
      // A finger cannot hover, so a second tap means a second look.
      return this.pin(scene.rows[position] === this.pointer.pinned && !isTouch ? null : scene.rows[position]);
    }
    const unit = unitAt(scene, ...place);
    if (unit === null) return;
    this.#select(unitLayer.isClusters && unitLayer.values && !withUnitTool ? { region: unitLayer.values[unit] } : { units: [unit] }, adds);
  }
}

/** @param {string} id */
const isInSight = (id) => byId(id).parentElement?.checkVisibility() ?? false;

const hasPopUp = () => [...document.querySelectorAll("[role=dialog], [role=listbox]")].some((node) => node.checkVisibility());
