// For data with three features: the grid of prototypes among the rows, in the features' own space.

import { byId, contextOf, element, setText, themeColour } from "../shared/dom.js";
import { groupOf } from "./layers.js";

/** @typedef {(points: ArrayLike<number>, i: number) => Point} Projection */

const TURN_A_PIXEL = 0.01;
/** @type {Record<string, Point>} */
const TURN_A_KEY = { ArrowLeft: [-0.15, 0], ArrowRight: [0.15, 0], ArrowUp: [0, -0.15], ArrowDown: [0, 0.15] };
const HINTS = {
  drawn: "Each knot of the net is a unit's prototype, and each dot a row. Drag it, or use the arrow keys, to turn it.",
  absent: "This view needs exactly three features, as the cluster sets have.",
};
const CUBE = [0, 1].flatMap((a) =>
  [0, 1].flatMap((b) => [
    [0, a, b, 1, a, b],
    [a, 0, b, a, 1, b],
    [a, b, 0, a, b, 1],
  ]),
);

export class Fold {
  #canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: "The grid among the rows" });
  /** @type {Picture | null} */
  #picture = null;
  #yaw = 0.5;
  #pitch = 0.35;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const canvas = this.#canvas;
    byId("fold").append(canvas);
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = ({ buttons, movementX, movementY }) =>
      buttons && this.#turn(movementX * TURN_A_PIXEL, movementY * TURN_A_PIXEL);
    canvas.onkeydown = (event) => {
      if (!TURN_A_KEY[event.key]) return;
      event.preventDefault();
      this.#turn(...TURN_A_KEY[event.key]);
    };
    const sizes = new ResizeObserver(() => this.draw(this.#picture));
    sizes.observe(byId("fold"));
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  /** @param {Picture | null} picture */
  draw(picture) {
    this.#picture = picture;
    const hasDepth = Boolean(picture?.frame.prototypes);
    if (picture) byId("readings").dataset.hasDepth = String(hasDepth);
    setText(byId("fold-hint"), hasDepth ? HINTS.drawn : picture ? HINTS.absent : "");
    const { clientWidth: width, clientHeight: height } = byId("fold");
    if (!width) return;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (!picture || !hasDepth) return;
    const context = contextOf(this.#canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    paint(context, this.#projection(width, height), picture);
  }

  /** @param {number} yaw @param {number} pitch */
  #turn(yaw, pitch) {
    this.#yaw += yaw;
    this.#pitch = Math.max(-1.5, Math.min(1.5, this.#pitch + pitch));
    this.draw(this.#picture);
  }

  /**
   * From point `i` of an array of scaled x, y, z to a pixel.
   * @param {number} width @param {number} height @returns {Projection}
   */
  #projection(width, height) {
    const size = Math.min(width / 1.42, height / 1.74);
    const [yaw, pitch] = [this.#yaw, this.#pitch];
    return (points, i) => {
      const [x, y, z] = [0, 1, 2].map((axis) => points[3 * i + axis] - 0.5);
      const [across, depth] = [x * Math.cos(yaw) - y * Math.sin(yaw), x * Math.sin(yaw) + y * Math.cos(yaw)];
      const up = z * Math.cos(pitch) + depth * Math.sin(pitch);
      return [width / 2 + size * across, height / 2 - size * up];
    };
  }
}

/** @param {CanvasRenderingContext2D} context @param {Projection} project @param {Picture} picture */
function paint(context, project, { scene, frame, codes, layer }) {
  const { values, links } = scene;
  const { prototypes } = frame;
  if (!values || !links || !prototypes) return;
  /** @param {string} colour @param {Point[][]} ends */
  const lines = (colour, ends) => {
    context.beginPath();
    for (const [from, to] of ends) {
      context.moveTo(...from);
      context.lineTo(...to);
    }
    context.strokeStyle = themeColour(colour);
    context.stroke();
  };
  lines("line", CUBE.map((edge) => [project(edge, 0), project(edge, 1)]));
  context.globalAlpha = 0.75;
  for (let i = 0; i < Math.min(codes.length, values.length / 3); i += 1) {
    context.beginPath();
    context.arc(...project(values, i), 2.4, 0, 2 * Math.PI);
    context.fillStyle = groupOf(layer, codes[i]).colour;
    context.fill();
  }
  context.lineWidth = 0.7;
  /** @param {number} i */
  const end = (i) => project(prototypes, links[i]);
  lines("text", Array.from({ length: links.length / 2 }, (_, i) => [end(2 * i), end(2 * i + 1)]));
}
