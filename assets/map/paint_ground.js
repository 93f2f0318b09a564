// Smooth backgrounds: islands where rows gather, and a relief through the units' values.
// `components/export/islands.py` does the same for print, and `tests/test_regions.py` holds the two together.

import { element, onceEach } from "../shared/dom.js";
import { channels } from "./geometry.js";
import { groupOf } from "./layers.js";

const ISLAND_PIXELS = 220;
const FINEST = 3000; // With more rows than this the shores get no more detail.
const BLUR = 0.8; // Of the distance between rows, were they spread evenly.
const SHORE = [0.5, 0.62]; // Densities, of the mean.
const TINT = 0.17;
const RELIEF_PIXELS = 4; // To a unit.
const RELIEF_BLUR = 0.55;

export const islands = onceEach((/** @type {Drawing} */ picture) => canvasOf(islandPixels(picture)));

/** Tinted in the rows' mean colour, with the gaps between groups left clear. @param {Drawing} picture */
export function islandPixels({ scene, places, codes, layer }) {
  const sigma = (BLUR * ISLAND_PIXELS) / Math.sqrt(Math.max(150, Math.min(FINEST, codes.length)));
  const colours = [groupOf(layer, -1), ...(layer.groups ?? [])].map(({ colour }) => channels(colour));
  const mean = 2 * Math.PI * BLUR ** 2 * Math.max(1, codes.length / FINEST);
  return blurred(places, (i) => colours[codes[i] + 1] ?? colours[0], scene, [ISLAND_PIXELS, ISLAND_PIXELS], sigma, (pixels, sums, at) => {
    for (let channel = at; channel < at + 3; channel += 1) pixels[channel] = sums[channel] / sums[at + 3];
    pixels[at + 3] = 255 * TINT * Math.min(1, (sums[at + 3] / mean - SHORE[0]) / (SHORE[1] - SHORE[0]));
  });
}

/** A surface, so that no chessboard competes with the rows. */
export const relief = onceEach((/** @type {Drawing} */ { scene, shading }) => {
  const { values, low, high, colours } = /** @type {Shading} */ (shading);
  const [x, y] = [0, 1].map((axis) => scene.centres.filter((_, i) => i % 2 === axis));
  const size = [0, 1].map((axis) => Math.round((scene.extent[1][axis] - scene.extent[0][axis]) * RELIEF_PIXELS));
  const colour = channels(colours[1]);
  return canvasOf(blurred({ x, y }, (unit) => [(values[unit] - low) / (high - low || 1), 0, 0], scene, size, RELIEF_BLUR * RELIEF_PIXELS, (pixels, sums, at) => {
    pixels.set(colour, at);
    pixels[at + 3] = 255 * (sums[at] / sums[at + 3]) ** 2;
  }));
});

/**
 * An image of the whole map. Each place adds its three values, and 1, to the pixels around it, and `paint` turns those sums to colour.
 * @param {Places} places @param {(i: number) => number[]} valuesOf @param {Cells} cells @param {number[]} size @param {number} sigma
 * @param {(pixels: Uint8ClampedArray, sums: Float32Array, at: number) => void} paint
 */
function blurred({ x, y }, valuesOf, { extent: [[left, top], [right, bottom]] }, [width, height], sigma, paint) {
  const sums = new Float32Array(4 * width * height);
  /** The first pixel that a place reaches along an axis, and its weights from there on. @param {number} share @param {number} side */
  const spread = (share, side) => {
    const at = share * side - 0.5;
    const weights = [];
    const first = Math.max(0, Math.ceil(at - 2.7 * sigma));
    for (let i = first; i < Math.min(side, at + 2.7 * sigma); i += 1) weights.push(Math.exp(-(((i - at) / sigma) ** 2) / 2));
    return { first, weights };
  };
  for (let i = 0; i < x.length; i += 1) {
    const [across, down] = [spread((x[i] - left) / (right - left), width), spread((y[i] - top) / (bottom - top), height)];
    const [red, green, blue] = valuesOf(i);
    for (let row = 0; row < down.weights.length; row += 1) {
      for (let column = 0; column < across.weights.length; column += 1) {
        const at = 4 * ((down.first + row) * width + across.first + column);
        const weight = down.weights[row] * across.weights[column];
        sums[at] += weight * red;
        sums[at + 1] += weight * green;
        sums[at + 2] += weight * blue;
        sums[at + 3] += weight;
      }
    }
  }
  const pixels = new Uint8ClampedArray(sums.length);
  for (let at = 0; at < sums.length; at += 4) paint(pixels, sums, at);
  return { pixels, width, height };
}

/** @param {ReturnType<typeof blurred>} image */
function canvasOf({ pixels, width, height }) {
  const canvas = element("canvas", { width, height });
  // Kept off the graphics card, from which Plotly's copy would have to be read back.
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(new ImageData(pixels, width, height), 0, 0);
  return canvas;
}
