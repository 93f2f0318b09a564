// From places on the map to pixels, and back.

const MARGIN_PIXELS = 5;
const LEAST_SPAN = 0.2;

export class Viewport {
  /**
   * `ranges` lie in the middle of the box. Cells stay square, unless the axes have no common unit and `stretch`.
   * @param {Ranges} ranges @param {number} width @param {number} height
   */
  constructor({ x, y }, width, height, stretch = false) {
    const fits = [(width - 2 * MARGIN_PIXELS) / (x[1] - x[0]), (height - 2 * MARGIN_PIXELS) / (y[0] - y[1])];
    this.ranges = { x, y };
    this.width = width;
    this.height = height;
    this.xScale = stretch ? fits[0] : Math.min(...fits);
    this.yScale = stretch ? fits[1] : this.xScale;
    this.left = (x[0] + x[1] - width / this.xScale) / 2;
    this.top = (y[0] + y[1] - height / this.yScale) / 2;
  }

  /** @type {(x: number, y: number) => Point} */
  toPixel = (x, y) => [(x - this.left) * this.xScale, (y - this.top) * this.yScale];

  /** @type {(left: number, top: number) => Point} */
  toPlace = (left, top) => [this.left + left / this.xScale, this.top + top / this.yScale];

  /** The ranges after magnifying about a pixel, and then moving by some. @param {number} factor @param {Point} about @param {Point} by */
  moved(factor, about, by = [0, 0]) {
    const { x, y } = this.ranges;
    const shrink = Math.max(1 / factor, LEAST_SPAN / Math.max(x[1] - x[0], y[0] - y[1]));
    const [fixedX, fixedY] = this.toPlace(...about);
    return {
      x: x.map((end) => fixedX + (end - fixedX) * shrink - by[0] / this.xScale),
      y: y.map((end) => fixedY + (end - fixedY) * shrink - by[1] / this.yScale),
    };
  }

  /** The ranges that put these at the very edges of the box. @param {Ranges} edges @returns {Ranges} */
  inset({ x, y }) {
    const margin = Math.max(LEAST_SPAN, x[1] - x[0]) * (MARGIN_PIXELS / this.width);
    return { x: [x[0] + margin, Math.max(x[1] - margin, x[0] + LEAST_SPAN)], y: [Math.max(y[0] - margin, y[1] + LEAST_SPAN), y[1] + margin] };
  }

  /** @param {Point} pixel */
  holds([left, top]) {
    return left >= 0 && left <= this.width && top >= 0 && top <= this.height;
  }

  /** The row nearest to a pixel, if one is within `reach` pixels. @param {Places} places @param {Point} pixel */
  nearest({ x, y }, pixel, reach = Infinity) {
    const [[atX, atY], { xScale, yScale }] = [this.toPlace(...pixel), this];
    let [best, least] = [/** @type {number | null} */ (null), reach * reach];
    for (let i = 0; i < x.length; i += 1) {
      const distance = ((x[i] - atX) * xScale) ** 2 + ((y[i] - atY) * yScale) ** 2;
      if (distance < least) [best, least] = [i, distance];
    }
    return best;
  }

  /** The least and the greatest place in sight, with a margin for points that reach in. @returns {[Point, Point]} */
  get corners() {
    return [this.toPlace(-MARGIN_PIXELS, -MARGIN_PIXELS), this.toPlace(this.width + MARGIN_PIXELS, this.height + MARGIN_PIXELS)];
  }
}
