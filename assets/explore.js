// The Explore page: joins the player to the map, the legend, the measures and Dash's stores.

import { byId, onThemeChange, setStore, setText } from "./dom.js";
import { pointCodes, unitShading } from "./layers.js";
import { Legend } from "./legend.js";
import { fromLink, updateLink } from "./link.js";
import { positions } from "./map_figure.js";
import { MapView } from "./map_view.js";
import { Measures } from "./measures.js";
import { PlaybackBar } from "./playback_bar.js";
import { Player } from "./player.js";
import { RowPointer } from "./row_pointer.js";
import { Scrub } from "./scrub.js";

const WEIGHTS_PAUSE_MS = 1000;
const LANDING_MS = 2000;

class Explore {
  player = null;
  layers = null;
  scrub = null;
  /** While the slider moves through a sweep: its κ, the scene, and when it was let go. */
  #sliding = null;
  #picture = null;
  #drawn = [];
  #finished = null;
  #weights = { version: null, at: 0 };

  constructor(pinned) {
    this.pointer = new RowPointer(pinned);
    this.bar = new PlaybackBar(() => this.player);
    this.measures = new Measures();
    this.map = new MapView(byId("map"), {
      hover: (position, event) =>
        this.pointer.hover(position, event, this.#picture.scene, this.#picture.frame),
      click: (position) => this.togglePin(this.#picture.scene.rows[position]),
      zoom: (zoom) => updateLink({ zoom: zoom && zoomText(zoom) }),
      select: (selection) => {
        setStore("selection", selection && [...selection].map((i) => this.#picture.scene.rows[i]));
        this.#showLegend();
      },
    });
    this.map.zoom = readZoom(fromLink("zoom"));
    this.legend = new Legend(byId("legend"), {
      selectGroup: (code) =>
        this.map.select([...this.#picture.codes.keys()].filter((i) => this.#picture.codes[i] === code)),
      clearSelection: () => this.map.select(null),
    });
    onThemeChange(() => this.show({ force: true }));
    addEventListener("keydown", (event) => event.key === "Escape" && this.togglePin(null));
    followSlider((kappa) => this.#slide(kappa), () => this.#release());
  }

  watch(run) {
    const before = this.player?.run;
    this.player?.close();
    updateLink(run.link);
    if (before && before.data !== run.data) {
      this.pointer.pin(null);
      this.map.select(null);
    }
    if (before && !sameGround(before, run)) this.map.setZoom(null);
    if (!this.scrub?.covers(run)) this.#sliding = null;
    const skipsPlayback = this.#sliding !== null;
    this.player = run.id ? new Player(run, () => this.show(), { skipsPlayback }) : null;
    if (!before || !sameGround(before, run)) this.#clear();
    this.show();
  }

  setLayers(layers) {
    this.layers = layers;
    updateLink(layers.link);
    byId("k").closest(".k-field").dataset.used = layers.usesK;
    this.show();
  }

  setSweep(sweep) {
    this.#sliding = null;
    byId("kappa").dataset.scrubs = false;
    this.scrub = sweep && new Scrub(sweep, () => (byId("kappa").dataset.scrubs = true));
  }

  togglePin(row) {
    this.pointer.pin(row === this.pointer.pinned ? null : row);
    this.show();
  }

  show({ force = false } = {}) {
    const { player, layers } = this;
    this.bar.show(player);
    this.#announceFinish();
    if (this.#hasLanded) this.#sliding = null;
    // Until the next run's first frame, the last map stays, so that the slider never blinks.
    const hasPicture = this.#sliding || player?.frame;
    if (!hasPicture || !layers || !sameGround(layers.run, player.run)) return;
    this.#announceWeights();
    const causes = [this.#sliding?.kappa ?? player.frame, layers, this.pointer.pinned, player.isAtLatest];
    if (!force && causes.every((cause, i) => cause === this.#drawn[i])) return;
    this.#drawn = causes;
    const scene = this.#sliding?.scene ?? player.stream.scene;
    const { frame, places } = this.#sliding
      ? this.scrub.at(this.#sliding.kappa, scene)
      : { frame: player.frame, places: positions(scene, player.frame.units) };
    this.#picture = {
      scene,
      frame,
      places,
      layer: layers.points,
      codes: pointCodes(layers.points, scene, frame),
      shading: unitShading(layers.units, frame),
      pinned: scene.rows.indexOf(this.pointer.pinned),
    };
    this.map.draw(this.#picture);
    if (this.#sliding) this.measures.showFigures(frame);
    else this.measures.show(player);
    this.#showLegend();
  }

  #slide(kappa) {
    if (!this.#picture || !this.scrub?.covers(this.player?.run)) return;
    this.#sliding = { kappa, scene: this.#picture.scene, releasedAt: null };
    requestAnimationFrame(() => this.show());
  }

  #release() {
    if (this.#sliding) this.#sliding.releasedAt ??= performance.now();
    this.show();
  }

  /** After a release the scrubbed picture waits for the true run, but not for a slow one. */
  get #hasLanded() {
    const { run, stream } = this.player ?? {};
    if (!this.#sliding?.releasedAt || Math.abs(run.kappa - this.#sliding.kappa) > 1e-6) return false;
    const hasWaited = performance.now() - this.#sliding.releasedAt > LANDING_MS;
    return (stream.isComplete && this.player.isAtLatest) || hasWaited;
  }

  #announceFinish() {
    const finished = this.player?.stream.isComplete ? this.player : null;
    if (finished && finished !== this.#finished) setStore("finished", [finished.run.id, Date.now()]);
    this.#finished = finished;
  }

  get #usesWeights() {
    const { points, units } = this.layers;
    return points.usesWeights || units.usesWeights || this.pointer.hovered !== null;
  }

  #showLegend() {
    if (!this.#picture) return;
    this.legend.show({
      ...this.#picture,
      unitLayer: this.layers.units,
      selection: this.map.selection,
      usesOtherWeights: this.#usesWeights && !this.player.isAtLatest,
    });
  }

  /** Tells Dash to compute weight-based views again: now and then, and when training stops. */
  #announceWeights() {
    const { id, report } = this.player.stream;
    const version = `${id}@${report.progress}`;
    // Dash drops a reply that a newer request has overtaken, so wait for the last one.
    const isSoon =
      this.layers === this.#weights.layers || performance.now() - this.#weights.at < WEIGHTS_PAUSE_MS;
    if (!this.#usesWeights || version === this.#weights.version) return;
    if (isSoon && report.status === "running") return;
    this.#weights = { version, layers: this.layers, at: performance.now() };
    setStore("weights", version);
  }

  #clear() {
    [this.#picture, this.#drawn] = [null, []];
    this.map.draw(null);
    this.legend.clear();
    this.measures.show(null);
  }
}

/** Whether two runs draw the same rows and classes on the same grid. */
const sameGround = (a, b) => a.data === b.data && a.label === b.label && `${a.grid}` === `${b.grid}`;

const zoomText = ({ x, y }) => [...x, ...y].map((end) => end.toFixed(2)).join("_");

function readZoom(text) {
  const [left, right, bottom, top] = (text ?? "").split("_").map(Number);
  const isBox = left < right && top < bottom && Number.isFinite(right - left + bottom - top);
  return isBox ? { x: [left, right], y: [bottom, top] } : null;
}

/** Dash hears of the slider only on release, so its thumb is watched directly. */
function followSlider(onMove, onRelease) {
  const thumb = byId("kappa").querySelector("[role=slider]");
  let isHeld = false;
  new MutationObserver(() => {
    const kappa = Number(thumb.getAttribute("aria-valuenow"));
    setText(byId("kappa-value"), kappa.toFixed(2));
    onMove(kappa);
    if (!isHeld) onRelease();
  }).observe(thumb, { attributeFilter: ["aria-valuenow"] });
  byId("kappa").addEventListener("pointerdown", () => (isHeld = true));
  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, () => isHeld && ((isHeld = false), onRelease()));
  }
}

let page = null;

// Dash may deliver the run and its layers in either order, so either one can open the page.
const opened = (pinned) => (page ??= new Explore(pinned));

export const watch = (run, pinned) => void (run ? opened(pinned).watch(run) : opened(pinned).show());
export const setLayers = (layers, pinned) => void opened(pinned).setLayers(layers);
export const setSweep = (sweep) => void page?.setSweep(sweep);
export const train = () => void page?.player?.restart();
export const unpin = () => void page?.togglePin(null);
