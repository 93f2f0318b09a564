// The browser owns a table's choices. Every edit sends them whole, and only the answer to the
// latest edit may touch the controls or open the map.

import { byId, setProps } from "../shared/dom.js";
import { currentView, followLink, pageSignal, updateView } from "../state/view.js";
import { withAnswer, withColumnsSet } from "./choices.js";

/**
 * @typedef {import("./choices.js").Choices} Choices
 * @typedef {{ data: string, form?: object, choices: Choices | null }} Opened
 * @typedef {object} Answer It has no rows if the file cannot be read, and no data if a choice is refused.
 * @property {number} edit
 * @property {string} [data]
 * @property {{ name: string }[]} [rows]
 * @property {object[]} headings
 * @property {string[]} labels
 * @property {string[]} numbers The labels that can be cut into bands.
 * @property {string | null} group
 * @property {string} heldOut What is held out while no column is chosen.
 * @property {boolean} hasText
 */

const TYPING_MS = 400;

/** @param {unknown} a @param {unknown} b */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const columnGrid = () => window.dash_ag_grid.getApiAsync("columns");

let edits = 0;

class Draft {
  /** What the controls hold. Dash reports the values that were put there too, as if typed.
   * @type {{ labels: string[], bands: string, group: string | null }} */
  shown = { labels: [], bands: "", group: null };
  /** @type {unknown[]} */
  form = [];
  /** @type {Answer | null} */
  answer = null;
  /** How a text feature is mapped: a setting of the run, and no choice of the table. */
  text = "words";
  link = /** @type {HTMLAnchorElement} */ (byId("map-it"));
  #signal = pageSignal();
  /** The link that was clicked while an answer was due. @type {HTMLElement | null} */
  #waiting = null;
  #timer = 0;
  /** @type {unknown} */
  #grid = null;

  /** @param {Opened} opened @param {Choices} choices */
  constructor(opened, choices) {
    this.opened = opened;
    this.choices = choices;
    for (const name of /** @type {const} */ (["click", "auxclick"])) {
      addEventListener(name, (event) => this.#holdBack(event), { capture: true, signal: this.#signal });
    }
    addEventListener("click", (event) => this.#takeAnswer(event), { signal: this.#signal });
  }

  get isOnShow() {
    return this.link.isConnected && !this.#signal.aborted;
  }

  send(delay = 0) {
    const intended = { edit: ++edits, opened: this.opened, form: this.form, choices: this.choices };
    this.answer = null;
    this.#waitWith(null);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.isOnShow && setProps("intended", { data: intended }), delay);
  }

  /** @param {Partial<Draft["shown"]>} values */
  put(values) {
    const [label] = values.labels ?? this.shown.labels;
    const bands = Object.hasOwn(this.choices.bands, label) ? this.choices.bands[label] : "";
    const before = new Map(Object.entries(this.shown));
    this.shown = { ...this.shown, ...values, bands };
    for (const [id, value] of Object.entries(this.shown)) {
      if (!isSame(value, before.get(id))) setProps(id, { value });
    }
  }

  /** @param {string[]} columns @param {string} field @param {string} value */
  setColumns(columns, field, value) {
    this.choices = withColumnsSet(this.choices, this.shown.labels, columns, field, value);
    this.put(field === "role" ? { labels: this.choices.labels ?? [] } : {});
    this.send();
  }

  /** @param {Answer} answer */
  show(answer) {
    this.answer = answer;
    if (answer.rows) {
      const { labels, group, numbers, rows, headings } = answer;
      const data = rows.map(({ name }) => name);
      this.put({ labels, group });
      setProps("labels", { data, value: labels });
      setProps("group", { data, value: group, placeholder: answer.heldOut });
      setProps("bands", { display: numbers.includes(labels[0]) || this.shown.bands ? "block" : "none" });
      setProps("text-by", answer.hasText ? { display: "block" } : { display: "none", value: "words" });
      setProps("columns", { rowData: rows, columnDefs: headings });
      void this.#listenToGrid();
    }
    if (answer.data) {
      if (answer.data !== currentView().data) updateView({ data: answer.data, label: null, grid: null });
      this.pointLink();
    }
    const waiting = this.#waiting;
    this.#waitWith(null);
    if (waiting === this.link) this.mapIt();
    else if (answer.data) waiting?.click();
  }

  pointLink() {
    const data = this.answer?.data;
    if (!data) return;
    const text = this.answer?.hasText && this.text !== "words" ? this.text : null;
    updateView({ text });
    this.link.href = `./?${new URLSearchParams({ data, ...(text && { text }) })}`;
  }

  mapIt() {
    if (!this.answer) this.#waitWith(this.link);
    else if (!this.answer.data) byId("table-problem").scrollIntoView({ block: "center" });
    else followLink(new URL(this.link.href));
  }

  /** A double click must not also answer the question that comes next. @param {MouseEvent} event */
  #takeAnswer(event) {
    const button = /** @type {HTMLElement} */ (event.target).closest("#table-summary [data-choices]");
    if (!this.isOnShow || !(button instanceof HTMLElement) || event.detail > 1) return;
    const form = Object.entries(JSON.parse(button.dataset.form ?? "{}"));
    for (const [option, value] of form) setProps(option, { value });
    if (form.length) return; // Dash reports them, as if they had been typed.
    /** @type {Partial<Choices>} */
    const answer = JSON.parse(button.dataset.choices ?? "{}");
    this.choices = withAnswer(this.choices, answer);
    this.put(answer.labels ? { labels: answer.labels } : {});
    this.send();
  }

  /** No link may lead to the table as it was before an edit. @param {MouseEvent} event */
  #holdBack(event) {
    const link = /** @type {HTMLElement} */ (event.target).closest("#map-it, #pages a");
    if (!this.isOnShow || !(link instanceof HTMLElement) || event.button === 2) return;
    const isHere = !(event.button || event.ctrlKey || event.metaKey || event.shiftKey);
    // "Map it" goes by way of Dash, behind any edit that is still on its way here.
    if (!this.answer || (link === this.link && (isHere || !this.answer.data))) event.preventDefault();
    if (!this.answer) this.#waitWith(link);
  }

  /** @param {HTMLElement | null} link */
  #waitWith(link) {
    this.#waiting = link;
    this.link.ariaBusy = String(link === this.link);
  }

  /** Directly, since Dash would report only the last of two quick changes. */
  async #listenToGrid() {
    const grid = await columnGrid();
    if (grid === this.#grid) return;
    this.#grid = grid;
    grid.addEventListener("cellValueChanged", ({ data, colDef, newValue }) =>
      this.setColumns([data.name], colDef.field, newValue),
    );
    grid.addEventListener("selectionChanged", () => {
      const ticked = grid.getSelectedRows().length;
      const placeholder = ticked ? `Set the role of ${ticked} ticked` : "Role of ticked columns";
      setProps("ticked-role", { placeholder, disabled: !ticked });
      setProps("ticked-transform", { placeholder: `Transform ${ticked ? `${ticked} ticked` : "all numbers"}` });
    });
  }
}

/** @type {Draft | null} */
let draft = null;

/**
 * @param {string[]} labels
 * @param {string} bands
 * @param {string | null} group
 * @param {string} text
 * @param {string | null} role For the ticked columns.
 * @param {string | null} transform For the ticked columns, or for all.
 * @param {number} _clicks
 * @param {Opened | null} opened
 * @param {unknown[]} form The reading options, and then Dash's context.
 */
export async function edit(labels, bands, group, text, role, transform, _clicks, opened, ...form) {
  const { triggered } = /** @type {CallbackContext} */ (form.pop());
  const changed = new Set(triggered.map(({ prop_id }) => prop_id.split(".")[0]));
  if (changed.has("opened") && opened?.choices && !draft?.isOnShow) draft = new Draft(opened, opened.choices);
  if (!opened || !draft?.isOnShow) return;
  // While this module was awaited, a later edit may have put another value in a control.
  for (const [id, value] of Object.entries({ labels, bands, group })) {
    if (!isSame(value, window.dash_component_api.getLayout(id)?.props.value)) changed.delete(id);
  }
  const { shown } = draft;
  draft.text = text;
  if (changed.has("text-by")) draft.pointLink();
  if (changed.has("opened") || !isSame(form, draft.form)) {
    if (changed.has("opened")) Object.assign(draft, { opened, choices: opened.choices ?? draft.choices });
    draft.form = form;
    draft.send();
  }
  if (changed.has("bands") && bands !== shown.bands) {
    shown.bands = bands;
    draft.choices = { ...draft.choices, bands: { ...draft.choices.bands, [shown.labels[0]]: bands } };
    draft.send(TYPING_MS);
  }
  if (changed.has("group") && group !== shown.group) {
    shown.group = group;
    draft.choices = { ...draft.choices, group: group ?? false };
    draft.send();
  }
  if (changed.has("labels") && !isSame(labels, shown.labels)) {
    shown.labels = labels;
    draft.choices = { ...draft.choices, labels };
    draft.put({});
    draft.send();
  }
  if (changed.has("ticked-role") && role) await setTicked(draft, "role", role);
  if (changed.has("ticked-transform") && transform) await setTicked(draft, "transform", transform);
  if (changed.has("map-it")) draft.mapIt();
}

/** @param {Draft} draft @param {"role" | "transform"} field @param {string} value */
async function setTicked(draft, field, value) {
  const grid = await columnGrid();
  /** @type {Record<string, string>[]} */
  const ticked = grid.getSelectedRows();
  const names = ticked.filter((row) => row[field]).map(({ name }) => name);
  if (names.length || !ticked.length) draft.setColumns(names, field, value);
  grid.deselectAll();
  setProps(`ticked-${field}`, { value: null });
}

/** @param {Answer} answer */
export function show(answer) {
  if (answer.edit === edits && draft?.isOnShow) draft.show(answer);
}

/** @param {string} text */
export async function find(text) {
  (await columnGrid()).setFilterModel(text ? { name: { filterType: "text", type: "contains", filter: text } } : null);
}
