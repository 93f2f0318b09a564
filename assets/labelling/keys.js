// Which key gives which class.

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const DIGITS = [..."0123456789"];

/**
 * The digit that a class is numbered by, or else a letter of its name, or else a spare letter. A new class changes no earlier one's.
 * @param {string[]} classes @returns {(string | undefined)[]}
 */
export function classKeys(classes) {
  const free = new Set([...LETTERS, ...DIGITS]);
  return classes.map((name) => {
    const [text, numbers] = [name.toLowerCase(), name.match(/(^-)?\d+(\.\d+)?/g) ?? []];
    const wanted = [numbers.length === 1 ? numbers[0].replace(/^0+(?=\d)/, "") : [], text.match(/\b[a-z]/g) ?? [], text.match(/[a-z]/g) ?? [], LETTERS];
    return wanted.flat().find((key) => free.delete(key));
  });
}
