// A finished sweep, held in the browser so that dragging κ moves the points with no wait.

import { partWay, positions } from "../map/geometry.js";
import { fetchMessages } from "../state/stream.js";

/** @typedef {{kappa: number, run: string, frame: Frame, places?: Places}} Stop */

/** Each run's last frame. @param {Sweep} sweep @returns {Promise<Stop[]>} */
export function loadStops({ stops, lastFrame }) {
  const loading = stops.map(async ([kappa, run]) => {
    /** @type {[RunReport, Frame]} */
    const [, frame] = await fetchMessages(`api/runs/${run}/frames?start=${lastFrame}`);
    return { kappa, run, frame };
  });
  return Promise.all(loading);
}

/**
 * The nearest stop, with the points part of the way between the two stops around κ.
 * @param {Stop[]} stops @param {number} kappa @param {Ground} scene
 */
export function between(stops, kappa, scene) {
  const upper = Math.max(1, stops.findIndex((stop) => stop.kappa >= kappa));
  const [below, above] = stops.slice(upper - 1, upper + 1);
  const share = (kappa - below.kappa) / (above.kappa - below.kappa);
  const [from, to] = [below, above].map((stop) => (stop.places ??= positions(scene, stop.frame)));
  return { ...(share < 0.5 ? below : above), places: partWay(from, to, share) };
}
