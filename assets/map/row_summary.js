// One line about a row, for the tip beside the pointer.

import { count } from "../shared/dom.js";

/** Each rounds to about so many digits, but never in the whole part. */
const FORMATS = Object.fromEntries([3, 4, 6].map((digits) =>
  [digits, new Intl.NumberFormat("en", { maximumSignificantDigits: digits, maximumFractionDigits: 0, roundingPriority: "morePrecision" })]));

/** @param {Pick<Drawing, "scene" | "frame">} picture @param {number} position @param {string[]} classNames */
export function rowSummary({ scene, frame }, position, classNames) {
  const [label, predicted] = [scene.labels, frame.predicted].map((codes) => classNames[codes?.[position] ?? -1]);
  const [number, guess] = [scene.numbers, frame.predicted_numbers].map((values) => values?.[position] ?? NaN);
  /** @type {(name: string, value: number, digits: number) => string | false} */
  const figure = (name, value, digits) => Number.isFinite(value) && name + FORMATS[digits].format(value).replace("-", "−");
  const about = scene.numbers || frame.predicted_numbers
    ? [figure("actual ", number, 6), figure("predicted ", guess, 4), figure("residual ", number - guess, 3)]
    : [label, predicted && predicted !== label && `predicted ${predicted}`];
  const flags = [scene.is_held_out[position] && "held-out", scene.is_unfamiliar?.[position] && "unfamiliar"];
  return [`Row ${count(scene.rows[position] + 1)}`, ...about, ...flags].filter(Boolean).join(" · ");
}
