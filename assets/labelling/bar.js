// The controls for labelling: classes to give to the chosen rows, undo, and the rows to label next.

import { button, byId, count, element, hint, post, setStore, sleep, toast } from "../shared/dom.js";
import { restoreClusterNames } from "../state/cluster_names.js";
import { markLines, select, selectedRows } from "../state/selection.js";
import { currentView, isPageCurrent, onView, pageSignal, reopenPage, updateView } from "../state/view.js";
import { allSent, onEditElsewhere, send } from "./edits.js";
import { classKeys } from "./keys.js";

/** @typedef {{row: number, c0: string, c1: string}} Suspect A line of their table: its label, then what it looks like. */
/** @typedef {{offer: Offer, hasFailed?: boolean}} Answer An offered row that was given a class. */

const OPEN = "labelling-is-open";
const WAIT_MS = 100;

/** @type {LabelBar | null} */
let bar = null;

/** @param {number[] | null} rows */
export function follow(rows) {
  if (!isPageCurrent() || byId("labelling").hidden) return;
  if (!bar || bar.signal.aborted) bar = new LabelBar(pageSignal());
  bar.choose(rows ?? []);
}

const isShuffled = () => !byId("shuffled-notice").hidden;

onView("change", () => queueMicrotask(() => bar?.followShuffling()));

/** @param {Suspect[] | null} lines */
export function chooseSuspects(lines) {
  markLines(lines);
  if (lines?.length && bar) bar.box.open = true;
  bar?.choose((lines ?? []).map((line) => line.row - 1), lines ?? []);
}

/** @param {Labels} labels */
const unmatchedText = ({ unmatched }) => `${count(unmatched)} of your labels found no row in this table. They are kept, and come back with their rows.`;

class LabelBar {
  /** @type {Labels | null} */
  #labels = null;
  /** @type {number[]} */
  #rows = [];
  /** @type {Suspect[]} */
  #suspects = [];
  /** The first is on show. Empty while more are awaited, and null when nobody asked. @type {Offer[] | null} */
  #offers = null;
  /** Undo and Redo move them between the two, and bring their rows back on show. @type {Answer[]} */
  #answers = [];
  /** @type {Answer[]} */
  #undone = [];
  #isShuffled = isShuffled();
  /** @type {number[]} */
  #skipped = [];
  /** @type {Set<number>} */
  #echoes = new Set();
  #about = element("div", { className: "label-about", role: "status" });
  #classes = element("div", { className: "label-classes" });
  #actions = element("div", { className: "label-actions" });
  #field = element("input", { placeholder: "New class, then Enter", ariaLabel: "New class", maxLength: 80, enterKeyHint: "done" });

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
    this.box = /** @type {HTMLDetailsElement} */ (byId("labelling"));
    this.box.open = sessionStorage.getItem(OPEN) === "true";
    this.box.ontoggle = () => sessionStorage.setItem(OPEN, String(this.box.open));
    const form = element("form", { onsubmit: (event) => this.#submit(event) }, this.#field);
    byId("label-bar").replaceChildren(this.#about, this.#classes, form, this.#actions);
    addEventListener("keydown", (event) => this.#press(event), { signal });
    onEditElsewhere(() => this.#send("read"), signal);
    this.#send("read");
  }

  /** @param {number[]} rows @param {Suspect[]} suspects */
  choose(rows, suspects = []) {
    // Dash echoes each offered row a little later, perhaps when the next is on show already.
    if (this.#offers && rows.length === 1 && (this.#echoes.delete(rows[0]) || rows[0] === this.#rows[0])) return;
    [this.#rows, this.#suspects, this.#offers, this.#answers, this.#undone] = [rows, suspects, null, [], []];
    this.#draw();
  }

  followShuffling() {
    if (this.signal.aborted || this.#isShuffled === isShuffled()) return;
    this.#isShuffled = isShuffled();
    this.#offers = null;
    this.choose(selectedRows() ?? []);
  }

  /** @param {"read" | "assign" | "undo" | "redo"} action @param {() => object} details @param {() => void} onFailure */
  #send(action, details = () => ({}), onFailure = () => {}) {
    if (!currentView().data) return void sleep(WAIT_MS).then(() => this.signal.aborted || this.#send(action, details, onFailure));
    send(action, details, (labels) => this.#take(labels, action !== "read")).catch((error) => {
      // A page that cannot open its data says so itself.
      if (action === "read") return;
      toast(error.message);
      if (this.signal.aborted) return;
      onFailure();
      this.#send("read");
    });
  }

  /** @param {Labels} labels @param {boolean} isOwnEdit */
  #take(labels, isOwnEdit) {
    const before = this.#labels;
    this.#labels = labels;
    if (this.signal.aborted) return;
    if (!before) restoreClusterNames(this.signal);
    if (!before && labels.unmatched) this.#tellUnmatched(labels);
    const isPinned = Boolean(currentView().edits);
    if (before && (isOwnEdit || !isPinned) && (before.head !== labels.head || isPinned)) this.#retrain(labels);
    this.#draw();
  }

  /** Once for a table, since the bar that says so too may be closed. @param {Labels} labels */
  #tellUnmatched(labels) {
    const key = `unmatched ${currentView().data} ${labels.label}`;
    if (!sessionStorage.getItem(key) && !currentView().lesson) toast(unmatchedText(labels), 10_000);
    sessionStorage.setItem(key, "told");
  }

  /** @param {Labels} labels */
  async #retrain({ label, head }) {
    const isOnExplore = Boolean(byId("playback"));
    const hasNoLabel = this.box.dataset.hasLabel === "false";
    // The other controls were built for a table without a label, or for the link's labels.
    if (hasNoLabel || (!isOnExplore && currentView().edits)) return reopenPage({ label, edits: null, frame: null });
    updateView({ edits: null, frame: null });
    if (isOnExplore) (await import("../explore/page.js")).retrain();
    else setStore("relabelled", head);
  }

  /** @param {[string | null, number[]][]} assign */
  #assign(assign) {
    if (!this.#rows.length) return toast("Choose some rows first.");
    const { shuffled } = currentView();
    /** @type {Answer | null} */
    const answer = this.#offers && { offer: this.#offers[0] };
    this.#send("assign", () => ({ assign, shuffled }), () => answer && this.#askAgain(answer));
    [this.#answers, this.#undone] = [answer ? [...this.#answers, answer] : [], []];
    if (this.#suspects.length) this.choose([]);
    else if (this.#offers) this.#offer(this.#offers.slice(1));
  }

  /** @param {Answer} answer */
  #askAgain(answer) {
    answer.hasFailed = true;
    this.#undone = this.#undone.filter((each) => each !== answer);
    if (!this.#answers.includes(answer)) return;
    this.#answers = this.#answers.filter((each) => each !== answer);
    this.#offerFirst(answer.offer);
  }

  /** @param {Offer} offer */
  #offerFirst(offer) {
    this.#offer([offer, ...(this.#offers ?? []).filter(({ row }) => row !== offer.row)]);
  }

  /** @param {"c0" | "c1"} which */
  #settleSuspects(which) {
    this.#assign(this.#suspects.map((line) => [line[which], [line.row - 1]]));
  }

  /** The row comes back at once, since the correcting key may not wait for the server. */
  #undo() {
    const answer = this.#answers.pop();
    // If its edit turns out to have failed, the one before must not be undone in its place.
    this.#send("undo", () => ({ head: answer?.hasFailed ? null : this.#labels?.head }));
    if (!answer) return;
    this.#undone.push(answer);
    this.#offerFirst(answer.offer);
  }

  #redo() {
    const answer = this.#undone.pop();
    this.#send("redo");
    if (!answer) return;
    this.#answers.push(answer);
    if (this.#offers) this.#offer(this.#offers.filter(({ row }) => row !== answer.offer.row));
  }

  /** @param {Offer[]} offers */
  #offer(offers) {
    [this.#offers, this.#rows] = [offers, offers.slice(0, 1).map((offer) => offer.row)];
    this.#draw();
    if (!offers.length) return void this.#askForOffers(offers);
    this.#echoes.add(offers[0].row);
    select(this.#rows);
  }

  /** @param {Offer[]} awaited */
  async #askForOffers(awaited) {
    const { runOnShow } = await import("../explore/page.js");
    const isWanted = () => this.#offers === awaited && !this.signal.aborted;
    await allSent();
    while (isWanted() && !runOnShow()) await sleep(WAIT_MS);
    if (!isWanted()) return;
    /** @type {Offer[] | null} */
    const offers = await post(`api/runs/${runOnShow()}/next-to-label`, JSON.stringify({ skip: this.#skipped })).catch((error) => (toast(error.message), null));
    if (!isWanted()) return;
    if (offers?.length) return this.#offer(offers);
    if (offers) toast("No row is left to label. To start afresh, choose the label “my labels”.");
    [this.#offers, this.#skipped, this.#rows] = [null, [], selectedRows() ?? []];
    this.#draw();
  }

  #skip() {
    this.#skipped.push(...this.#rows);
    this.#offer(this.#offers?.slice(1) ?? []);
  }

  /** @param {SubmitEvent} event */
  #submit(event) {
    event.preventDefault();
    if (!this.#field.value.trim()) return;
    const hasRows = this.#rows.length > 0;
    this.#assign([[this.#field.value, this.#rows]]);
    if (!hasRows) return;
    this.#field.value = "";
    this.#field.blur();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isTyping = /** @type {Element} */ (event.target).closest("input, textarea, select, [role=dialog]");
    if (!this.box.open || !this.#labels || isTyping || event.altKey || event.repeat || document.querySelector(".guided, .presenting")) return;
    const key = event.key.toLowerCase();
    const name = this.#classKeys(this.#labels).find(([, own]) => own === key)?.[0];
    if (event.ctrlKey || event.metaKey) {
      if (key === "y" || (key === "z" && event.shiftKey)) this.#redo();
      else if (key === "z") this.#undo();
      else return;
    } else if (name !== undefined && this.box.checkVisibility()) this.#assign([[name, this.#rows]]);
    else return;
    event.preventDefault();
  }

  /** The classes that can be given now. @param {Labels} labels @returns {[name: string, key: string | undefined][]} */
  #classKeys({ classes, everUsed }) {
    const keys = classKeys(everUsed);
    return this.#isShuffled ? [] : classes.map((name) => [name, keys[everUsed.indexOf(name)]]);
  }

  #draw() {
    const labels = this.#labels;
    if (!labels) return;
    const focused = this.box.contains(document.activeElement) && document.activeElement?.textContent;
    const isIdle = !this.#rows.length;
    this.box.dataset.head = labels.head ?? "";
    this.#about.replaceChildren(...this.#description(labels), ...(labels.unmatched && !this.#offers ? [hint(unmatchedText(labels))] : []));
    this.#field.hidden = this.#actions.hidden = labels.isNumber || this.#isShuffled;
    this.#classes.replaceChildren(
      ...this.#classKeys(labels).map(([name, key]) => {
        const choice = button(name, () => this.#assign([[name, this.#rows]]), isIdle);
        if (key && key !== name) choice.prepend(element("kbd", { ariaHidden: "true" }, key));
        return Object.assign(choice, { ariaKeyShortcuts: key ?? null, title: name });
      }),
    );
    this.#actions.replaceChildren(
      ...this.#nextSteps(labels),
      Object.assign(button("Undo", () => this.#undo(), !labels.head), { title: "Ctrl+Z" }),
      Object.assign(button("Redo", () => this.#redo(), !labels.canRedo), { title: "Ctrl+Shift+Z" }),
    );
    if (focused) [...this.box.querySelectorAll("button")].find((each) => each.textContent === focused)?.focus();
  }

  /** @param {Labels} labels */
  #nextSteps({ assigned }) {
    if (this.#suspects.length) return [button("Keep label", () => this.#settleSuspects("c0")), button("Accept “looks like”", () => this.#settleSuspects("c1"))];
    if (this.#offers) return [button("Skip", () => this.#skip(), !this.#offers.length)];
    return [
      ...(byId("playback") ? [button("Next to label", () => this.#offer([]))] : []),
      ...(assigned && this.#rows.length ? [button("Unassign", () => this.#assign([[null, this.#rows]]))] : []),
    ];
  }

  /** @param {Labels} labels @returns {HTMLElement[]} */
  #description(labels) {
    if (this.#isShuffled) return [hint("The labels are shuffled, so none can be assigned. Use the real labels first.")];
    if (labels.isNumber) return [hint("This label is a number. To give rows classes, choose the label “my labels”.")];
    if (currentView().edits && currentView().edits !== (labels.head ?? "none")) {
      return [hint("This map is from before your latest labels.", button("Show the latest", () => this.#take(labels, true)))];
    }
    const total = labels.assigned ? ` You have labelled ${count(labels.assigned)}.` : "";
    if (!this.#offers) {
      const rows = this.#rows.length === 1 ? "this row" : `these ${count(this.#rows.length)} rows`;
      return [hint(this.#rows.length ? `Give ${rows} a class.` : "Choose rows, then a class.", total)];
    }
    if (!this.#offers.length) return [hint("Choosing the next rows…")];
    const [{ row, picture, values }] = this.#offers;
    const lines = values.flatMap(([name, value]) => [element("dt", { title: name }, name), element("dd", {}, value)]);
    const parts = [...(picture ? [element("img", { src: picture, alt: `Row ${row + 1}` })] : []), element("dl", { tabIndex: lines.length ? 0 : -1 }, ...lines)];
    return [hint(`What is row ${count(row + 1)}?`, total), element("div", { className: "label-offer" }, ...parts)];
  }
}
