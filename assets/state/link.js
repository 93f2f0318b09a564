// A view as the text of a link, and back. Nothing here touches the page.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const MOST_ROWS = 2 ** 24;

const SETS_OF_ROWS = ["only", "against", "selection"];
/** These count rows or suit their number, so they end when other rows of the table are mapped. */
const OF_THE_ROWS = /^(selection|against|row|name-\d+|grid|zoom|frame|panel)$/;
/** These mean something on one page only, so a header link leaves them behind. */
const OF_ONE_PAGE = ["study", "lesson", "step", "map"];
/** These are about the room and not the map, so they outlast any link. */
const OF_THE_ROOM = ["present", "lead", "follow", "away", "theme", "notebook"];
/** These outlast a change of data. All else starts from the new data's defaults. */
const FOR_ANY_DATA = ["kappa", "seeds", "background", "panel", ...OF_THE_ROOM, ...OF_ONE_PAGE];

/** @param {View} view @param {(name: string, value: string) => boolean} keeps @returns {View} */
const only = (view, keeps) => Object.fromEntries(Object.entries(view).filter(([name, value]) => keeps(name, value ?? "")));

/** @param {View} view */
export const forAnotherPage = (view) => only(view, (name) => !OF_ONE_PAGE.includes(name));

/** @param {View} view */
export const forAnyLink = (view) => only(view, (name) => OF_THE_ROOM.includes(name));

/** @param {View} view */
export const withoutRoom = (view) => only(view, (name) => !OF_THE_ROOM.includes(name));

/** What would make one view show the same as another. @param {View} from @param {View} to @returns {Record<string, string | null>} */
export function differences(from, to) {
  const names = Object.keys(withoutRoom({ ...from, ...to })).filter((name) => from[name] !== to[name]);
  return Object.fromEntries(names.map((name) => [name, to[name] ?? null]));
}

/** @param {View} view @param {ViewChanges} changes @returns {View} */
export function changed(view, changes) {
  const isOtherData = changes.data && changes.data !== view.data;
  const isOtherRows = "only" in changes && (changes.only || null) !== (view.only ?? null);
  const kept = only(view, (name, value) => (isOtherData ? FOR_ANY_DATA.includes(name) && !value.includes(":") : !(isOtherRows && OF_THE_ROWS.test(name))));
  const entries = Object.entries({ ...kept, ...changes }).filter(([, value]) => (value ?? "") !== "");
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

/** Sets of rows follow the #, which is never sent, so no server or proxy limits their length. @param {View} view */
export function linkOf(view) {
  const [query, hash] = [false, true].map((isRows) => {
    const part = only(view, (name, value) => SETS_OF_ROWS.includes(name) === isRows && (value !== "" || !isRows));
    return String(new URLSearchParams(/** @type {Record<string, string>} */ (part)));
  });
  return (query && `?${query}`) + (hash && `#${hash}`);
}

/** @param {{search: string, hash: string}} address @returns {View} */
export function viewOf({ search, hash }) {
  const rows = only(Object.fromEntries(new URLSearchParams(hash.slice(1))), (name) => SETS_OF_ROWS.includes(name));
  return changed({}, { ...Object.fromEntries(new URLSearchParams(search)), ...rows });
}

/**
 * Row numbers as the lengths of the stretches left out and taken, in Elias's gamma code.
 * That is a few letters for a few rows, and at worst one letter for every four rows of the table.
 * @param {number[]} rows
 */
export function packRows(rows) {
  const lengths = [];
  let next = -1; // Starting before row 0 keeps the first stretch from being empty.
  for (const row of Uint32Array.from(new Set(rows)).sort()) {
    if (row === next) lengths[lengths.length - 1] += 1;
    else lengths.push(row - next, 1);
    next = row + 1;
  }
  const bits = lengths.map((length) => length.toString(2)).map((code) => "0".repeat(code.length - 1) + code);
  return bits.join("").replace(/.{1,6}/g, (six) => DIGITS[parseInt(six.padEnd(6, "0"), 2)]);
}

/** No rows for text that `packRows` cannot have made. @param {string} text @returns {number[]} */
export function unpackRows(text) {
  if (!/^[\w-]*$/.test(text)) return [];
  const bits = text.replace(/./g, (digit) => DIGITS.indexOf(digit).toString(2).padStart(6, "0"));
  const rows = [];
  for (let [at, next, isTaken] = [0, -1, false]; bits.includes("1", at); isTaken = !isTaken) {
    const start = bits.indexOf("1", at);
    at = 2 * start - at + 1;
    const end = next + parseInt(bits.slice(start, at), 2);
    if (at > bits.length || end > MOST_ROWS) return [];
    if (isTaken) for (let row = next; row < end; row += 1) rows.push(row);
    next = end;
  }
  return rows;
}

/** @param {Ranges} ranges */
export const zoomText = ({ x, y }) => [...x, ...y].map((end) => end.toFixed(2)).join("_");

/** @returns {Ranges | null} */
export function readZoom(text = "") {
  const [left, right, bottom, top] = text.split("_").map(Number);
  const isBox = left < right && top < bottom && Number.isFinite(right - left + bottom - top);
  return isBox ? { x: [left, right], y: [bottom, top] } : null;
}
