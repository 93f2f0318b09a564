// A finished sweep, held in the browser so that dragging κ moves the points with no wait.

import { positions } from "../map/geometry.js";
import { fetchMessages } from "../state/stream.js";

const MOST_MOVING_ROWS = 3000;

export class Scrub {
  /** Null until every stop has arrived. */
  #stops = null;

  constructor({ family, stops, lastFrame }, onReady) {
    this.family = family;
    const load = async ([kappa, id]) => {
      const [, frame] = await fetchMessages(`api/runs/${id}/frames?start=${lastFrame}`);
      return { kappa, frame: { ...frame, units: frame.units.subarray(0, MOST_MOVING_ROWS) } };
    };
    // Without it the slider still works, on release.
    Promise.all(stops.map(load)).then((loaded) => onReady((this.#stops = loaded)), () => {});
  }

  covers(run) {
    return this.#stops !== null && run?.family === this.family;
  }

  /** The nearest map's frame, with the points part of the way between the two maps around κ. */
  at(kappa, scene) {
    const upper = Math.max(1, this.#stops.findIndex((stop) => stop.kappa >= kappa));
    const [below, above] = this.#stops.slice(upper - 1, upper + 1);
    const share = (kappa - below.kappa) / (above.kappa - below.kappa);
    const [from, to] = [below, above].map((stop) => (stop.places ??= positions(scene, stop.frame.units)));
    const between = (axis) => from[axis].map((start, i) => start + share * (to[axis][i] - start));
    return { frame: (share < 0.5 ? below : above).frame, places: { x: between("x"), y: between("y") } };
  }
}
