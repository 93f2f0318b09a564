// What each control of the Data page does to a table's choices.

/**
 * @typedef {object} Choices `Choices` of `sta_explorer/tables/suggest/choices.py`, with bands as they were typed.
 * @property {Record<string, string>} roles
 * @property {Record<string, string>} kinds
 * @property {Record<string, string>} bands
 * @property {Record<string, boolean>} na_is_missing
 * @property {Record<string, string>} transforms "*" stands for the numbers that are not named.
 * @property {string[] | null} labels Null leaves them to the guess.
 * @property {string | false | null} group Null leaves it to the guess, and false holds out single rows.
 */

/** @template T @param {Record<string, T>} byColumn @param {Set<string>} names */
const without = (byColumn, names) => Object.fromEntries(Object.entries(byColumn).filter(([name]) => !names.has(name)));

/**
 * @param {Choices} choices
 * @param {Partial<Choices>} answer What an `Answer` of the schema changes.
 * @returns {Choices}
 */
export const withAnswer = (choices, answer) => ({
  ...choices,
  ...answer,
  roles: { ...choices.roles, ...answer.roles },
  kinds: { ...choices.kinds, ...answer.kinds },
  na_is_missing: { ...choices.na_is_missing, ...answer.na_is_missing },
});

/**
 * The choices after a field of the grid has been set for some columns. A transform for none is for all.
 * @param {Choices} choices
 * @param {string[]} labels Those on the screen, which a change of role must not guess anew.
 * @param {string[]} columns
 * @param {string} field
 * @param {string} value
 * @returns {Choices}
 */
export function withColumnsSet(choices, labels, columns, field, value) {
  const names = new Set(columns);
  /** @template T @param {Record<string, T>} byColumn @param {T} to */
  const set = (byColumn, to) => ({ ...byColumn, ...Object.fromEntries(columns.map((name) => [name, to])) });
  if (field === "type") {
    const [bands, transforms] = [without(choices.bands, names), without(choices.transforms, names)];
    return { ...choices, kinds: set(choices.kinds, value), bands, transforms };
  }
  if (field === "transform") {
    return { ...choices, transforms: columns.length ? set(choices.transforms, value) : { "*": value } };
  }
  if (field === "na") return { ...choices, na_is_missing: set(choices.na_is_missing, value === "missing") };
  if (value === "label") {
    return { ...choices, labels: [...new Set([...labels, ...columns])], roles: without(choices.roles, names) };
  }
  return { ...choices, labels: labels.filter((name) => !names.has(name)), roles: set(choices.roles, value) };
}
