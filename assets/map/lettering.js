// Fits the names of groups on a map.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { mix } from "./geometry.js";
import { MOST_ROWS, withoutOverlap } from "./names.js";

const LONGEST_NAME = 26;
const ruler = contextOf(element("canvas"));

/** @param {string} text @param {number} size */
export function textWidth(text, size, weight = 400) {
  ruler.font = `${weight} ${size}px ${themeColour("font")}`;
  return ruler.measureText(text).width;
}

/** On one line, and cut short. @param {string} text @param {number} most */
export function shortened(text, most) {
  const letters = [...text.replace(/[\p{Cc}\s]+/gu, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

/** The names that find room, in pixels. @param {import("./viewport.js").Viewport} viewport @param {Drawing} picture @returns {WrittenName[]} */
export function writtenNames({ toPixel, width, height }, { names, sheet, places: { x, y } }) {
  if (sheet) return [];
  const side = Math.min(width, height);
  // The more there is to write, the smaller.
  const length = names.reduce((sum, { text }) => sum + Math.min(text.length, LONGEST_NAME) + 2, 0);
  const fontSize = Math.round(Math.max(11, Math.min(21, side / Math.max(26, Math.min(42, 3 * Math.sqrt(length))))));
  const boxes = names.filter(({ rank }) => side > 260 || !rank).map((name) => {
    const text = shortened(name.text, Math.min(LONGEST_NAME, Math.floor(side / fontSize)));
    const [[left, top], colour] = [toPixel(name.x, name.y), mix(name.colour, themeColour("text"), 0.45)];
    return { ...name, text, colour, fontSize, left, top, width: textWidth(text, fontSize, 700) + 0.7 * fontSize, height: 1.35 * fontSize };
  });
  return withoutOverlap(boxes, width, height, Array.from(x.subarray(0, MOST_ROWS), (at, i) => toPixel(at, y[i])));
}
