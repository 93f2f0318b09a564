// A step's question: the choices or a point on the map, then the solution and the tally.

import { whenDrawn } from "../explore/page.js";
import { positionsOf } from "../map/picture.js";
import { button, byId, count, element, hint, post, problem, toast } from "../shared/dom.js";
import { keepUp } from "../state/updates.js";
import { currentView, isPageCurrent, pageSignal } from "../state/view.js";
import { ARROWS, stepped } from "./pointing.js";

/** @typedef {{lesson: string, id: string, choices: string[], data: string, isLecturer: boolean, hasClass: boolean}} Asked */

/** @param {Asked} asked */
export const ask = (asked) => void (isPageCurrent() && new Question(asked, pageSignal()));

class Question {
  /** @type {QuestionState | null} */
  #state = null;
  /** The row that is pointed at but not yet sent, from 1. */
  #pointed = "";
  /** @type {import("../explore/explore.js").Explore | null} */
  #page = null;
  #node = byId("answering");

  /** @param {Asked} asked @param {AbortSignal} signal */
  constructor(asked, signal) {
    this.asked = asked;
    this.address = `api/lessons/${encodeURIComponent(asked.lesson)}/questions/${asked.id}`;
    const ended = new AbortController();
    /** @param {QuestionState} state */
    const take = (state) => {
      this.#take(state);
      if (!asked.hasClass) ended.abort(); // Nobody else can change it.
    };
    signal.addEventListener("abort", () => ended.abort());
    keepUp(this.address, take, (error) => this.#node.replaceChildren(problem(error)), ended.signal);
    if (asked.choices.length) return;
    whenDrawn(signal).then((page) => {
      this.#page = page;
      this.#show();
    });
  }

  get #mayAnswer() {
    return this.#state !== null && !this.#state.solution && !this.asked.isLecturer;
  }

  /** A report may have set out before this person's answer arrived. @param {QuestionState} state */
  #take(state) {
    if (state.given || !this.#state?.given) this.#state = state;
    this.#show();
  }

  /** @param {string} action */
  async #send(action, body = "") {
    const state = await post(`${this.address}/${action}`, body).catch((error) => toast(error.message));
    if (!state) return;
    this.#take(state);
    this.#node.nextElementSibling?.scrollIntoView({ block: "nearest" });
  }

  #show() {
    const state = this.#state;
    if (!state) return;
    const focused = [...this.#node.querySelectorAll("button")].findIndex((node) => node === document.activeElement);
    const parts = this.asked.choices.length ? this.#choices(state) : this.#pointing(state);
    const { correct, answer } = state.solution ?? {};
    if (state.solution) {
      const verdict = correct && state.given ? (correct === state.given ? "Right. " : "Not quite. ") : "";
      parts.push(element("p", { className: "solution", role: "status" }, element("b", {}, verdict), answer ?? ""));
    }
    const total = Object.values(state.tally ?? {}).reduce((a, b) => a + b, 0);
    const tallied = `${count(total)} ${total === 1 ? "answer" : "answers"}`;
    const steer = state.isClosed ? button("Reopen", () => this.#send("reopen")) : button("Close and show the answer", () => this.#send("close"));
    if (this.asked.isLecturer) parts.push(element("div", { className: "tallied" }, tallied, steer));
    else if (state.isClosed) parts.push(hint(`This question is closed, with ${tallied}.`));
    // The lecturer's button stays in place, so that a press outlasts an answer that arrives during it.
    const kept = this.#node.querySelector(".tallied");
    if (kept?.lastChild?.textContent === steer.textContent) {
      while (kept.previousSibling) kept.previousSibling.remove();
      kept.firstChild?.replaceWith(tallied);
      kept.before(...parts.slice(0, -1));
    } else this.#node.replaceChildren(...parts);
    this.#node.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  /** @param {QuestionState} state @returns {HTMLElement[]} */
  #choices({ given, solution, tally }) {
    const counts = new Map(Object.entries(tally ?? {}));
    return this.asked.choices.map((choice) => {
      const node = bar(choice, tally && counts);
      if (choice === solution?.correct) node.dataset.correct = "true";
      const onclick = () => this.#mayAnswer && this.#send("answer", choice);
      return Object.assign(node, { onclick, ariaDisabled: String(!this.#mayAnswer), ariaPressed: String(choice === given) });
    });
  }

  /** @param {KeyboardEvent} event */
  #movePoint(event) {
    const [direction, picture] = [ARROWS[event.key], /** @type {Picture | undefined} */ (this.#page?.map.picture)];
    if (!direction || !picture || event.altKey) return;
    event.preventDefault();
    const { scene, places } = picture;
    const [from] = this.#pointed ? positionsOf(scene, [Number(this.#pointed) - 1]) : [];
    const position = stepped(places, scene.extent, from, direction);
    if (position !== undefined) this.#page?.onPoint?.(scene.rows[position]);
  }

  /** A point is the row nearest to it, which means the same on a map with other settings. @param {QuestionState} state @returns {HTMLElement[]} */
  #pointing({ given, tally }) {
    const [page, own] = [this.#page, given ?? (this.#mayAnswer ? this.#pointed : "")];
    const scene = /** @type {Picture | undefined} */ (page?.map.picture)?.scene;
    if (!page || !scene) return [hint("Waiting for the map…")];
    if (!currentView().data?.startsWith(this.asked.data)) return [hint("This question is about the step's own data.")];
    const counts = Object.entries(tally ?? (own ? { [own]: 1 } : {}));
    page.map.mark({ votes: new Map(counts.map(([row, votes]) => [Number(row) - 1, votes])) });
    page.onPoint = !this.#mayAnswer ? null : (row) => {
      this.#pointed = String(row + 1);
      this.#show();
    };
    /** @param {string} row */
    const classOf = (row) => scene.class_names[scene.labels[positionsOf(scene, [Number(row) - 1])[0]]] ?? "no label";
    if (this.#mayAnswer) {
      const words = own ? "Answer with this point" : "Tap or click the map to point, or press the arrow keys here.";
      const onclick = () => own && this.#send("answer", own);
      return [element("button", { className: "choice", ariaDisabled: String(!own), onclick, onkeydown: (event) => this.#movePoint(event) }, words)];
    }
    /** @type {Map<string, number>} */
    const byClass = new Map();
    for (const [row, votes] of tally ? counts : []) byClass.set(classOf(row), (byClass.get(classOf(row)) ?? 0) + votes);
    const names = [...byClass].sort((a, b) => b[1] - a[1]).slice(0, 5);
    const said = given ? `You pointed at row ${count(Number(given))}: ${classOf(given)}.` : "Rings show where the class points.";
    return [hint(said), ...names.map(([name]) => Object.assign(bar(name, byClass), { ariaDisabled: "true" }))];
  }
}

/** A choice, filled to its share of the answers. @param {string} name @param {Map<string, number> | null} counts */
function bar(name, counts) {
  const node = element("button", { className: "choice" }, element("span", {}, name));
  if (!counts) return node;
  const [own, total] = [counts.get(name) ?? 0, [...counts.values()].reduce((a, b) => a + b, 0)];
  node.style.setProperty("--share", `${(100 * own) / (total || 1)}%`);
  node.append(element("b", {}, count(own)));
  return node;
}
