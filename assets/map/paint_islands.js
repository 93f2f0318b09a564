// Tints the ground where rows gather, in their mean colour, and leaves the gaps between groups clear.
// `components/export/regions.py` does the same for print.

import { contextOf, element } from "../shared/dom.js";
import { channels } from "./geometry.js";
import { groupOf } from "./layers.js";

const SIDE = 220;
const FINEST = 3000; // With more rows than this the shores get no more detail.
const BLUR = 0.8; // Of the distance between rows, were they spread evenly.
const SHORE = [0.5, 0.62]; // Densities, of the mean.
const TINT = 0.17;

/** @type {WeakMap<Drawing, HTMLCanvasElement>} */
const known = new WeakMap();

/** @param {CanvasRenderingContext2D} context @param {import("./viewport.js").Viewport} viewport @param {Drawing} picture */
export function paintIslands(context, { toPixel, xScale, yScale }, picture) {
  const [[left, top], [right, bottom]] = picture.scene.extent;
  const image = known.get(picture) ?? islands(picture);
  known.set(picture, image);
  context.drawImage(image, ...toPixel(left, top), (right - left) * xScale, (bottom - top) * yScale);
}

/** @param {Drawing} picture */
function islands({ scene: { extent: [[left, top], [right, bottom]] }, places, codes, layer }) {
  const count = codes.length;
  const sigma = (BLUR * SIDE) / Math.sqrt(Math.max(150, Math.min(FINEST, count)));
  const colours = [groupOf(layer, -1), ...(layer.groups ?? [])].map(({ colour }) => channels(colour));
  const sums = new Float32Array(4 * SIDE * SIDE);
  /** The first pixel that a row reaches along an axis, and its weights from there on. @param {number} share */
  const spread = (share) => {
    const at = share * SIDE - 0.5;
    const weights = [];
    const first = Math.max(0, Math.ceil(at - 2.7 * sigma));
    for (let i = first; i < Math.min(SIDE, at + 2.7 * sigma); i += 1) weights.push(Math.exp(-(((i - at) / sigma) ** 2) / 2));
    return { first, weights };
  };
  for (let i = 0; i < count; i += 1) {
    const [across, down] = [spread((places.x[i] - left) / (right - left)), spread((places.y[i] - top) / (bottom - top))];
    const [red, green, blue] = colours[codes[i] + 1] ?? colours[0];
    for (let row = 0; row < down.weights.length; row += 1) {
      for (let column = 0; column < across.weights.length; column += 1) {
        const at = 4 * ((down.first + row) * SIDE + across.first + column);
        const weight = down.weights[row] * across.weights[column];
        sums[at] += weight * red;
        sums[at + 1] += weight * green;
        sums[at + 2] += weight * blue;
        sums[at + 3] += weight;
      }
    }
  }
  const image = new ImageData(SIDE, SIDE);
  const [pixels, mean] = [image.data, 2 * Math.PI * BLUR ** 2 * Math.max(1, count / FINEST)];
  for (let at = 0; at < sums.length; at += 4) {
    for (let channel = at; channel < at + 3; channel += 1) pixels[channel] = sums[channel] / sums[at + 3];
    pixels[at + 3] = 255 * TINT * Math.min(1, (sums[at + 3] / mean - SHORE[0]) / (SHORE[1] - SHORE[0]));
  }
  const canvas = element("canvas", { width: SIDE, height: SIDE });
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}
