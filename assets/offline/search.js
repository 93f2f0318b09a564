// Finding rows in the offline file: `sta_explorer/service/results/search.py`, function for function.
// `tests/service/results/test_search.py` puts the same queries to both.

import { onceEach } from "../shared/dom.js";

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} kind
 * @property {string[]} texts Its distinct values.
 * @property {number[]} codes Each row's place in `texts`, or -1.
 * @property {boolean} isNumber Whether the texts are plain numbers.
 * @property {(number | null)[]} [numbers] What other texts count as, if they are dates or measurements.
 * @property {boolean} [needsNaming] A bare word or number is not looked for in it.
 */

const LONGEST_QUERY = 1000;
/** @type {Record<string, (a: number, b: number) => boolean>} */
const ORDERS = { "<=": (a, b) => a <= b, "≤": (a, b) => a <= b, ">=": (a, b) => a >= b, "≥": (a, b) => a >= b, "<": (a, b) => a < b, ">": (a, b) => a > b };
const UNEQUAL = ["!=", "<>", "≠"];
const SIGN = new RegExp([...UNEQUAL, ...Object.keys(ORDERS), "==?"].join("|"), "g");
const JOIN = /\s(?:and|or)\s/i;
const QUOTED = /(?<![^\s<>=≤≥≠])"(?:[^"]|"")+"(?![^\s<>=!≤≥≠])/g;
const ONE_ON_EACH_SIDE = "Search for one thing on each side of “and” or “or”.";
const DATE = /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?)?)?$/;
const LETTER = String.raw`[[\p{L}\p{M}\p{N}]--[${["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"].map((name) => `\\p{sc=${name}}`).join("")}]]`;
const EDGE = new RegExp(`(?<!${LETTER})|(?!${LETTER})`, "vy");
const OPTIONAL_MARKS = /(?=\p{Mn})[\u0591-\u05c7]|[\u064b-\u0652]|\u0670|\u0640|\u00ad|(?<=i)\u0307/gu;

/** The rows that match. What is not understood throws an error that says why. @param {Column[]} columns @param {number} rowCount @param {string} query */
export function search(columns, rowCount, query) {
  if ([...query.trim()].length > LONGEST_QUERY) throw new Error(`A search can have at most ${LONGEST_QUERY} characters.`);
  return new Search(columns, rowCount).matches(query.trim()).flatMap((fits, row) => (fits ? [row] : []));
}

class Search {
  /** @param {Column[]} columns @param {number} rowCount */
  constructor(columns, rowCount) {
    this.columns = columns;
    this.rowCount = rowCount;
  }

  /** @param {string} query @returns {boolean[]} */
  matches(query) {
    if (!query) throw new Error(ONE_ON_EACH_SIDE);
    const found = this.#signAfterName(query) ? [] : this.#anywhere(query);
    if (found.includes(true)) return found;
    const numbered = /^(?:row\s*|#)(\d[\d,]{0,11})$/i.exec(query);
    if (numbered) return this.#row(Number(numbered[1].replaceAll(",", "")));
    try {
      return this.#condition(query);
    } catch (error) {
      if (!JOIN.test(outline(query))) throw error;
    }
    const isEither = /\sor\s/i.test(outline(query));
    const joins = [...outline(query).matchAll(isEither ? /\sor\s/gi : /\sand\s/gi)];
    const starts = [0, ...joins.map((join) => join.index + join[0].length)];
    return (isEither ? anyOf : allOf)(starts.map((start, i) => this.matches(query.slice(start, joins[i]?.index).trim())));
  }

  /** @param {number} number */
  #row(number) {
    if (number < 1 || number > this.rowCount) throw new Error(`The table has ${this.rowCount.toLocaleString("en")} rows.`);
    return Array.from({ length: this.rowCount }, (_, row) => row === number - 1);
  }

  /** @param {string} query */
  #signAfterName(query) {
    return [...outline(query).matchAll(SIGN)].find((each) => this.#named(unquoted(query.slice(0, each.index))));
  }

  /** @param {string} query */
  #condition(query) {
    const found = this.#signAfterName(query) ?? [...outline(query).matchAll(SIGN)].at(0);
    if (!found) return this.#words(query);
    const { 0: sign, index } = found;
    const [name, wanted] = [query.slice(0, index), query.slice(index + sign.length)].map(unquoted);
    if (!name || !wanted) throw new Error(`Give a column and a value, as in: column ${sign} value.`);
    return compare(this.#column(name), sign, wanted);
  }

  /** @param {string} query */
  #words(query) {
    if (JOIN.test(query)) throw new Error(ONE_ON_EACH_SIDE);
    return allOf(query.split(/\s+/).map((word) => {
      const [found, column] = [this.#anywhere(word), this.#named(word)];
      if (column && !found.includes(true)) throw new Error(`${column.name} is a column. Compare it with a value, by =, !=, < or >.`);
      return found;
    }));
  }

  /** @param {string} quoted */
  #anywhere(quoted) {
    const text = quoted.replace(/^["'“”]+|["'“”]+$/g, "");
    const [number, columns] = [numberOf(text), this.columns.filter((column) => !column.needsNaming)];
    const numeric = number === null ? [] : columns.filter(({ kind }) => kind === "number");
    const inTexts = containing(columns.filter(({ kind }) => kind !== "number"), text, this.rowCount);
    return anyOf([inTexts, ...numeric.map((column) => rowsWhere(column, (value) => Number(value) === number))]);
  }

  /** @param {string} name */
  #named(name) {
    const loose = (/** @type {string} */ text) => folded(text.replace(/^#+/, "")).trim().replace(/\s+/g, " ");
    const alike = this.columns.filter((column) => loose(column.name) === loose(name));
    return this.columns.find((column) => column.name === name) ?? (alike.length === 1 ? alike[0] : null);
  }

  /** By its name or, if only one has them, by some words of it. @param {string} name */
  #column(name) {
    const texts = this.columns.map((column) => column.name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " "));
    const fits = containing([{ name, kind: "text", texts, codes: [...texts.keys()], isNumber: false }], name.replaceAll("_", " "), texts.length);
    const alike = this.columns.filter((_, place) => fits[place]);
    const column = this.#named(name) ?? (alike.length === 1 ? alike[0] : null);
    if (column) return column;
    throw new Error(alike.length ? `“${name}” could be ${listing(alike.map((each) => each.name))}.` : `This file has no column called “${name}”.`);
  }
}

/** @param {Column} column @param {string} sign @param {string} wanted */
function compare(column, sign, wanted) {
  const { name, kind, texts, codes, isNumber, numbers } = column;
  const [order, isUnequal] = [ORDERS[sign], UNEQUAL.includes(sign)];
  if (plain(wanted) === "missing" && !order && !texts.includes(wanted)) return codes.map((code) => code >= 0 === isUnequal);
  let found;
  if (kind === "date" || isNumber || order) {
    if (!isNumber && !numbers) throw new Error(`${name} does not hold numbers. Search it with = or !=.`);
    const number = kind === "date" ? secondsOf(wanted) : numberOf(wanted);
    if (number === null) throw new Error(kind === "date" ? `${name} holds dates. Write one like 2024-01-31.` : `${name} holds numbers, and “${wanted}” is not one.`);
    const fits = order ?? ((a, b) => a === b);
    found = rowsWhere(column, (text, code) => fits(numbers ? (numbers[code] ?? NaN) : Number(text), number));
  } else {
    found = kind !== "text" && texts.includes(wanted) ? rowsWhere(column, (text) => text === wanted) : containing([column], wanted, codes.length);
    if (!found.includes(true) && (kind !== "text" || JOIN.test(wanted))) throw new Error(`${name} is never “${wanted}”. It has ${listing(texts)}.`);
  }
  return isUnequal ? found.map((fits, row) => !fits && codes[row] >= 0) : found;
}

/** With what is quoted blanked out. @param {string} query */
const outline = (query) => query.replace(QUOTED, (found) => "_".repeat(found.length));

/** @param {string} part */
function unquoted(part) {
  const text = part.trim();
  return text.match(QUOTED)?.[0] === text ? text.slice(1, -1).replaceAll('""', '"') : text.replace(/^[ "'“”]+|[ "'“”]+$/g, "");
}

/** Whole words or, if no row has those, words that start so. A category that is named in full stands alone. @param {Column[]} columns @param {string} text @param {number} rowCount */
function containing(columns, text, rowCount) {
  const wanted = plain(text);
  let found = Array(rowCount).fill(false);
  for (const isWhole of wanted ? [true, ...(numberOf(wanted) === null ? [false] : [])] : []) {
    found = anyOf([found, ...columns.map((column) => {
      const texts = plainTexts(column);
      const isNamed = column.kind !== "text" && texts.includes(wanted);
      return rowsWhere(column, (_, code) => (isNamed ? texts[code] === wanted : holds(texts[code], wanted, isWhole)));
    })]);
    if (found.includes(true)) break;
  }
  return found;
}

/** @param {string} text @param {string} wanted @param {boolean} isWhole */
function holds(text, wanted, isWhole) {
  const isEdge = (/** @type {number} */ lastIndex) => Object.assign(EDGE, { lastIndex }).test(text);
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (isEdge(at) && (!isWhole || isEdge(at + wanted.length))) return true;
  }
  return false;
}

/** @param {Column} column @param {(text: string, code: number) => boolean} fits */
function rowsWhere({ texts, codes }, fits) {
  const fitting = texts.map(fits);
  return codes.map((code) => fitting[code] ?? false);
}

/** A comma before three digits marks thousands, and any other is a decimal comma. @param {string} written */
function numberOf(written) {
  const text = plain(written).trim().replace(/\p{Nd}/gu, digitOf).replace(/[−–]/g, "-").replace(/^\((\d.*)\)$/, "-$1");
  if (/^[+-]?inf(?:inity)?$/.test(text)) return Number(text.replace(/inf.*/, "Infinity"));
  if (/^[+-]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d*)?$/.test(text)) return Number(text.replace(/[, ']/g, ""));
  return /^[+-]?(?:\d+[.,]?\d*|\.\d+)(?:e[+-]?\d+)?$/.test(text) ? Number(text.replace(",", ".")) : null;
}

/** In Unicode, each script's digits stand in order from its zero. @param {string} digit */
function digitOf(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - before - 1))) before += 1;
  return String(before % 10);
}

/** @param {string} text */
function secondsOf(text) {
  const [, year, month = "1", day = "1", time = "00:00", zone = "Z"] = DATE.exec(text) ?? [];
  const date = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  const seconds = Date.parse(`${date}T${time}${zone}`) / 1000;
  return Number.isNaN(seconds) || new Date(date).getUTCDate() !== Number(day) ? null : seconds;
}

/** Python's `casefold`. @param {string} text */
const folded = (text) => text.toLowerCase().replace(/[^ -~ı]/gu, (letter) => letter.toUpperCase().toLowerCase());
/** @param {string} text */
const plain = (text) => folded(text.normalize("NFKC")).replace(OPTIONAL_MARKS, "").replaceAll("’", "'");
const plainTexts = onceEach((/** @type {Column} */ { texts }) => texts.map(plain));
/** @param {string[]} names */
const listing = (names) => names.slice(0, 4).join(", ") + (names.length > 4 ? " and more" : "");
/** @param {boolean[][]} masks */
const anyOf = (masks) => masks[0].map((_, row) => masks.some((mask) => mask[row]));
/** @param {boolean[][]} masks */
const allOf = (masks) => masks[0].map((_, row) => masks.every((mask) => mask[row]));
