// Finding rows in the offline file, by the main rules of `sta_explorer/service/results/search.py`.

/** @typedef {{name: string, isNumber: boolean, texts: string[], codes: number[]}} Column A row's code is its place in `texts`, or -1. */

/** @type {Record<string, (a: number, b: number) => boolean>} */
const ORDERS = { "<=": (a, b) => a <= b, ">=": (a, b) => a >= b, "<": (a, b) => a < b, ">": (a, b) => a > b };
const COMPARISON = /^(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.+)$/;
// Of a script that puts spaces between its words. In the others a word can start anywhere.
const LETTER = String.raw`[[\p{L}\p{M}\p{N}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]]`;
const EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;

/** @param {string} text */
const plain = (text) => text.normalize("NFKC").toLowerCase().trim();
/** @param {string} text */
const numberOf = (text) => Number(/^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".") || NaN);

/** The rows that match. What is not understood throws an error that says why. @param {Column[]} columns @param {number} rowCount @param {string} text @returns {number[]} */
export function search(columns, rowCount, text) {
  const query = plain(text);
  const found = holding(columns, query);
  if (found.length) return found;
  const row = Number(/^(?:row\s*|#)(\d+)$/.exec(query.replaceAll(",", ""))?.[1]);
  if (row) return row <= rowCount ? [row - 1] : [];
  if (/\s(and|or)\s/.test(query)) {
    const isEither = /\sor\s/.test(query);
    const parts = query.split(isEither ? /\sor\s/ : /\sand\s/).map((part) => new Set(search(columns, rowCount, part)));
    return [...Array(rowCount).keys()].filter((i) => (isEither ? parts.some((part) => part.has(i)) : parts.every((part) => part.has(i))));
  }
  const [, name, sign, wanted] = COMPARISON.exec(query) ?? [];
  if (!sign) return [];
  const column = columnCalled(columns, name);
  if (ORDERS[sign]) {
    if (!column.isNumber || Number.isNaN(numberOf(wanted))) throw new Error(`${sign} compares a column of numbers with a number.`);
    return rowsWhere([column], (value) => ORDERS[sign](Number(value), numberOf(wanted)));
  }
  const equal = new Set(holding([column], wanted));
  return sign === "!=" ? rowsWhere([column], () => true).filter((i) => !equal.has(i)) : [...equal];
}

/** By its name or, if only one has it, by a word of it. @param {Column[]} columns @param {string} name */
function columnCalled(columns, name) {
  const exact = columns.find((column) => plain(column.name) === name);
  const alike = columns.filter((column) => starting(name).test(plain(column.name)));
  if (exact || alike.length === 1) return exact ?? alike[0];
  throw new Error(alike.length ? `“${name}” could be ${alike.slice(0, 4).map((column) => column.name).join(", ")}.` : `This file has no column called “${name}”.`);
}

/** @param {string} wanted */
const starting = (wanted, end = "") => new RegExp(EDGE + wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + end, "v");

/** Whole cells or else whole words or else their starts, but never the middle: "male" is not "female". @param {Column[]} columns @param {string} wanted */
function holding(columns, wanted) {
  const number = numberOf(wanted);
  /** @type {((value: string, column: Column) => boolean)[]} */
  const rules = [(value, { isNumber }) => (isNumber ? Number(value) === number : plain(value) === wanted)];
  for (const pattern of [starting(wanted, EDGE), ...(Number.isNaN(number) ? [starting(wanted)] : [])]) {
    rules.push((value, { isNumber }) => !isNumber && pattern.test(plain(value)));
  }
  return rules.reduce((/** @type {number[]} */ found, rule) => (found.length ? found : rowsWhere(columns, rule)), []);
}

/** @param {Column[]} columns @param {(value: string, column: Column) => boolean} fits */
function rowsWhere(columns, fits) {
  const fitting = columns.map((column) => column.texts.map((value) => fits(value, column)));
  return [...(columns[0]?.codes.keys() ?? [])].filter((row) => columns.some(({ codes }, at) => fitting[at][codes[row]]));
}
