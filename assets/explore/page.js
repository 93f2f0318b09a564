// The Explore page: joins the player to the map, the legend, the measures and Dash's stores.

import { afterPaint, byId, count, onThemeChange, setStore, showTip } from "../shared/dom.js";
import { Fold } from "../map/feature_space.js";
import { positions, unitAt } from "../map/geometry.js";
import { HeadStart } from "./head_start.js";
import { groupOf, pointCodes, unitShading } from "../map/layers.js";
import { Legend } from "../map/legend.js";
import { currentView, updateView } from "../state/view.js";
import * as selecting from "../map/selection.js";
import { MapView } from "../map/view.js";
import { Measures } from "./measures.js";
import { PlaybackBar } from "./playback_bar.js";
import { Player } from "./player.js";
import { RowPointer } from "./row_pointer.js";
import { Slider } from "./slider.js";
import { unitMixes } from "../map/unit_picture.js";

const WEIGHTS_PAUSE_MS = 1000;

class Explore {
  player = null;
  layers = null;
  /** Row numbers: those selected, and those picked out in the table. They hold across frames. */
  selection = null;
  marked = [];
  /** What a lesson's step wants of the playback, until there are frames to do it with. */
  cue = null;
  #sheet = null;
  #picture = null;
  #drawn = [];
  #finished = null;
  #inspected = null;
  #weights = { version: null, at: 0 };

  constructor(pinned) {
    this.pointer = new RowPointer(pinned);
    this.bar = new PlaybackBar(() => this.player);
    this.measures = new Measures();
    this.fold = new Fold();
    this.headStart = new HeadStart(() => this.player, (run) => this.watch(run));
    this.slider = new Slider(
      () => this.#picture && this.player?.run,
      () => this.show(),
      (kappa) => this.headStart.take(kappa),
    );
    this.map = new MapView(byId("map"), {
      hover: (position, event) => this.pointer.hover(position, event, this.#picture),
      point: (place, event) => showTip(place ? this.#unitSummary(place) : "", event),
      clickRow: (position) => this.togglePin(this.#picture.scene.rows[position]),
      clickPlace: (place, how) => this.#clickPlace(place, how),
      lasso: (polygon) => this.#lasso(polygon),
      zoom: (zoom) => this.#zoom(zoom),
      reset: () => (this.selection ? selecting.clearSelection() : this.#zoom(null)),
      drawn: () => this.#showLegend(),
    });
    this.map.zoom = readZoom(currentView().zoom);
    this.legend = new Legend(byId("legend"), {
      selectGroup: (code) => selecting.selectGroup(this.#picture, code),
      selectRegion: (code) => this.#selectRegion(code),
      clearSelection: selecting.clearSelection,
    });
    onThemeChange(() => this.show({ force: true }));
    addEventListener("keydown", (event) => event.key === "Escape" && this.togglePin(null));
  }

  watch(run) {
    const before = this.player?.run;
    if (this.headStart.hasOvertaken(run)) return;
    updateView(run.link);
    if (run.id && run.id === before?.id) return;
    this.player?.close();
    if (before && before.data !== run.data) {
      this.pointer.pin(null);
      selecting.clearSelection();
    }
    if (before && before.ground !== run.ground) this.#zoom(null);
    const skipsPlayback = this.slider.sliding !== null;
    this.player = run.id ? new Player(run, () => this.show(), { skipsPlayback }) : null;
    if (before?.ground !== run.ground) this.#clear();
    this.show();
  }

  async setLayers(layers) {
    this.layers = layers;
    updateView(layers.link);
    byId("k").closest(".k-field").dataset.used = layers.usesK;
    if (layers.prototypes.sheet) {
      const sheet = Object.assign(new Image(), { src: layers.prototypes.sheet });
      await sheet.decode();
      this.#sheet = sheet;
    }
    this.show({ force: true });
  }

  setSelection(rows) {
    [this.selection, this.marked] = [rows, []];
    openTab(rows ? "selection" : "measures");
    this.show();
  }

  togglePin(row) {
    this.pointer.pin(row === this.pointer.pinned ? null : row);
    if (row !== null && !isInSight("one-step")) openTab("measures");
    this.show();
  }

  show({ force = false } = {}) {
    const { player, layers, slider } = this;
    this.bar.show(player);
    slider.settle(player);
    // Until the next run's first frame, the last map stays, so that the slider never blinks.
    if (!(slider.sliding || player?.frame) || layers?.ground !== player.run.ground) return;
    if (this.cue && player.frame) return this.#followCue();
    // Dash's work would hold up the picture.
    afterPaint().then(() => player === this.player && this.#announceProgress());
    const moment = slider.sliding?.kappa ?? player.frame;
    const causes = [moment, this.pointer.pinned, player.isAtLatest, this.selection, this.marked];
    if (!force && causes.every((cause, i) => cause === this.#drawn[i])) return;
    this.#drawn = causes;
    this.#picture = this.#compose();
    this.map.draw(this.#picture);
    this.fold.draw(this.#picture);
    if (slider.sliding) this.measures.showFigures(this.#picture.frame);
    else this.measures.show(player);
  }

  #followCue() {
    const { cue, player } = this;
    this.cue = null;
    if (cue === "start") player.seek(0);
    else player.restart();
    this.show();
  }

  #compose() {
    const { player, layers, slider, pointer } = this;
    const scene = slider.sliding ? this.#picture.scene : player.stream.scene;
    const { frame, places } = slider.sliding
      ? slider.scrubbed(scene)
      : { frame: player.frame, places: positions(scene, player.frame.units) };
    const drawn = (rows) => (rows.length ? selecting.positionsOf(scene, rows) : []);
    return {
      run: player.run.id,
      thumbnails: player.run.thumbnails,
      scene,
      frame,
      places,
      show: layers.show,
      choices: layers.choices,
      sheet: this.#sheet,
      isInk: layers.prototypes.isInk,
      layer: layers.points,
      codes: pointCodes(layers.points, scene, frame),
      shading: unitShading(layers.units, frame),
      selection: this.selection && new Set(drawn(this.selection)),
      ringed: drawn(pointer.pinned === null ? this.marked : [pointer.pinned, ...this.marked]),
      nearest: drawn(pointer.pinned === layers.nearest[0] ? layers.nearest : []),
    };
  }

  #lasso(polygon) {
    selecting.selectLasso(this.#picture, polygon);
    // Redrawing removes the outline, which Plotly's own event still needs.
    setTimeout(() => this.show({ force: true }));
  }

  /** Where no row can be meant, a click takes the unit, or its whole cluster if those are shown. */
  #clickPlace(place, { isOnRow, withUnitTool }) {
    const unit = unitAt(this.#picture.scene, ...place);
    const { isClusters, values } = this.layers.units;
    if (unit === null || (isOnRow && !withUnitTool)) return;
    if (isClusters && !withUnitTool) this.#selectRegion(values[unit]);
    else selecting.selectUnits(this.#picture, [unit]);
  }

  #selectRegion(code) {
    const { values } = this.#picture.shading;
    selecting.selectUnits(this.#picture, [...values.keys()].filter((unit) => values[unit] === code));
  }

  #unitSummary(place) {
    const picture = this.#picture;
    const unit = picture && this.map.showing !== "rows" ? unitAt(picture.scene, ...place) : null;
    if (unit === null) return "";
    const mix = [...(picture.mixes ??= unitMixes(picture))[unit]].sort((a, b) => b[1] - a[1]);
    const groups = mix.slice(0, 3).map(([code, rows]) => `${groupOf(picture.layer, code).name}: ${count(rows)}`);
    return [`${count(picture.frame.hits[unit])} rows`, ...(picture.layer.ends ? [] : groups)].join(" · ");
  }

  #zoom(zoom) {
    this.map.zoom = zoom;
    updateView({ zoom: zoom && zoomText(zoom) });
    setTimeout(() => this.map.redraw());
  }

  get #usesWeights() {
    const { points, units, prototypes } = this.layers;
    const isInPanel = this.pointer.hovered !== null || isInSight("planes");
    return points.usesWeights || units.usesWeights || prototypes.usesWeights || isInPanel;
  }

  #showLegend() {
    this.legend.show({
      ...this.#picture,
      showing: this.map.showing,
      unitLayer: this.layers.units,
      selectedCount: this.selection?.length ?? 0,
      usesOtherWeights: this.#usesWeights && !this.player.isAtLatest,
    });
  }

  /** Tells Dash of a run's first frame and its end, and now and then that the weights have moved. */
  #announceProgress() {
    const { id, report, isComplete, frames } = this.player.stream;
    if (frames.length && this.#inspected !== id) setStore("inspected", (this.#inspected = id));
    if (isComplete && this.#finished !== this.player) setStore("finished", [id, Date.now()]);
    this.#finished = isComplete ? this.player : null;

    const version = `${id}@${report.progress}`;
    // Dash drops a reply that a newer request has overtaken, so wait for the last one.
    const isAnswered = this.layers !== this.#weights.layers;
    const isDue = isAnswered && performance.now() - this.#weights.at > WEIGHTS_PAUSE_MS;
    if (!this.#usesWeights || version === this.#weights.version) return;
    if (!isDue && report.status === "running") return;
    this.#weights = { version, layers: this.layers, at: performance.now() };
    setStore("weights", version);
  }

  #clear() {
    [this.#picture, this.#drawn, this.#sheet] = [null, [], null];
    this.map.draw(null);
    this.fold.draw(null);
    this.legend.clear();
    this.measures.show(null);
  }
}

const isInSight = (id) => byId(id)?.parentNode.checkVisibility();
const openTab = (value) => window.dash_clientside.set_props("readings", { value });

const zoomText = ({ x, y }) => [...x, ...y].map((end) => end.toFixed(2)).join("_");

function readZoom(text) {
  const [left, right, bottom, top] = (text ?? "").split("_").map(Number);
  const isBox = left < right && top < bottom && Number.isFinite(right - left + bottom - top);
  return isBox ? { x: [left, right], y: [bottom, top] } : null;
}

let page = null;

// Dash may deliver the run, its layers and its sweep in any order, so each can open the page.
const opened = (pinned) => (page ??= new Explore(pinned));

export const watch = (run, pinned) => void (run ? opened(pinned).watch(run) : opened(pinned).show());
export const setLayers = (layers, pinned) => void opened(pinned).setLayers(layers);
export const setSweep = (sweep, pinned) => void opened(pinned).slider.setSweep(sweep);
export const setSelection = (rows) => void page?.setSelection(rows ?? null);
export const train = () => void page?.player?.restart();
export const unpin = () => void page?.togglePin(null);

/** Dash hears of a release once the new run is on show. */
export async function releaseKappa(kappa) {
  await page?.headStart.over;
  await afterPaint();
  return [kappa, Date.now()];
}

export function followLesson({ index, playback, row }, pinned) {
  opened(pinned).cue = playback;
  updateView({ step: index + 1 });
  page.pointer.pin(row && row - 1);
  page.show();
  return index + 1;
}

export function pinTyped(number) {
  if (!Number.isInteger(number) || number < 1 || number > page.player?.stream.scene?.row_count) return;
  page.pointer.pin(number - 1);
  page.show();
}

export function markRows(rows) {
  page.marked = rows;
  page.show();
}

export function pinNeighbour(_clicks, { triggered, triggered_id }) {
  if (triggered[0]?.value) page.togglePin(triggered_id.neighbour);
}
