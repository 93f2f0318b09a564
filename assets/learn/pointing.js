// Pointing at a row of the map with the arrow keys.

/** On the map, y grows downwards. @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS_ACROSS = 15;

/**
 * The drawn row that lies most nearly one step that way, over any gap. From nowhere, the step starts in the middle.
 * @param {{x: ArrayLike<number>, y: ArrayLike<number>}} places @param {number[][]} extent @param {number | undefined} from @param {[number, number]} direction
 */
export function stepped({ x, y }, [least, most], from, [right, down]) {
  const [startX, startY] = from === undefined ? [(least[0] + most[0]) / 2, (least[1] + most[1]) / 2] : [x[from], y[from]];
  const step = Math.max(most[0] - least[0], most[1] - least[1]) / STEPS_ACROSS;
  let [best, lowest] = [from, Infinity];
  for (let i = 0; i < x.length; i += 1) {
    const [dx, dy] = [x[i] - startX, y[i] - startY];
    const [ahead, aside] = [dx * right + dy * down, Math.abs(dx * down - dy * right)];
    // Rows of one unit lie close together, and would otherwise keep the pointer from crossing a gap.
    const cost = Math.hypot(ahead - step, 2 * aside) + (ahead < step / 2 ? STEPS_ACROSS * step : 0);
    if (ahead > 0 && cost < lowest) [best, lowest] = [i, cost];
  }
  return best;
}
