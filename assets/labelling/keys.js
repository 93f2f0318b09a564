// Which key gives which class.

const SPARE = [..."1234567890abcdefghijklmnopqrstuvwxyz"];

/**
 * A class's initial if no earlier class has taken it, or else a spare key. A new class changes no earlier one's.
 * @param {string[]} classes @returns {(string | undefined)[]}
 */
export function classKeys(classes) {
  const taken = new Set();
  return classes.map((name) => {
    const key = [name.slice(0, 1).toLowerCase(), ...SPARE].find((each) => SPARE.includes(each) && !taken.has(each));
    taken.add(key);
    return key;
  });
}
