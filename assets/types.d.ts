// What the browser's modules pass to each other and get from the server. Only `tsc` reads this.

type Point = [x: number, y: number];
/** Axis ranges. y runs downwards, so its range is [bottom, top]. */
type Ranges = { x: number[]; y: number[] };
type Places = { x: Float32Array; y: Float32Array };

/** A view, as text by name: `assets/state/view.js`. Any setting of a run may be among the names. */
interface View {
  data?: string;
  label?: string;
  kappa?: string;
  shuffled?: string;
  colour?: string;
  background?: string;
  k?: string;
  seeds?: string;
  frame?: string;
  row?: string;
  selection?: string;
  zoom?: string;
  present?: string;
  theme?: string;
  [name: string]: string | undefined;
}
/** Null takes a name out of the view. */
type ViewChanges = Record<string, string | number | boolean | null | undefined>;

// Messages: `sta_explorer/service/training/frames.py`.

/** A grid's cells. `centres` and `outline` are x, y pairs. */
interface Cells {
  /** A method with no grid has none, and its axes have no common unit. */
  grid?: [rows: number, columns: number];
  hexagonal: boolean;
  extent: [Point, Point];
  centres: Float32Array;
  outline: Float32Array;
}

type Part = "train" | "held_out";
type Scores = Record<string, number | null>;

/** The rows of a map, in a shuffled order. Every array of rows is by position in that order. */
interface Ground extends Cells {
  rows: Uint32Array;
  is_held_out: Uint8Array;
  is_unfamiliar?: Uint8Array;
  labels: Int16Array;
  /** Of a label that is a number. `labels` are then its bands. */
  numbers?: Float32Array;
  offsets?: Float32Array;
}

/** Where the first so many of them lie. */
interface Placed {
  units: Uint16Array;
  positions?: Float32Array;
  predicted?: Int16Array;
  predicted_numbers?: Float32Array;
  hits?: Uint32Array;
  u_matrix?: Float32Array;
  unit_classes?: Int16Array;
}

/** What no frame of a run changes. */
interface Scene extends Ground {
  kappa: number;
  class_names: string[];
  row_count: number;
  held_out_count: number;
  steps: number;
  epochs: number;
  frame_count: number;
  chance: Scores;
  /** These two, and a frame's `prototypes`, come only with three features. */
  values?: Float32Array;
  links?: Uint16Array;
}

interface Frame extends Placed, Record<Part, Scores> {
  step: number;
  measured_rows: number;
  predicted: Int16Array;
  prototypes?: Float32Array;
}

interface RunReport {
  status: "queued" | "running" | "paused" | "cancelled" | "failed" | "done";
  claimed?: boolean;
  error?: string | null;
  stall?: string | null;
  reading?: string | null;
  place?: number;
  seconds_to_turn?: number;
  seconds_left?: number | null;
}

/** The answer of `api/watch`. */
interface Run {
  id: string;
  kappa: number;
  seenBefore: boolean;
  /** Runs of one family differ only in κ. */
  family: string;
  /** Runs on one ground draw the same rows and classes on the same cells. */
  ground: string;
  thumbnails: string | null;
  link: ViewChanges;
}

/** The latest state of a person's own labels on a table. */
interface Labels {
  label: string;
  isNumber: boolean;
  classes: string[];
  /** With those that have since been emptied, so that no class's key changes. */
  everUsed: string[];
  /** How many rows. */
  assigned: number;
  /** How many labels found no row in this table. */
  unmatched: number;
  /** The last edit, which names the state. */
  head: string | null;
  canRedo: boolean;
}

/** A row that is worth labelling. */
interface Offer {
  row: number;
  picture: string | null;
  values: [name: string, value: string][];
}

/** A finished sweep: each κ with its run. */
interface Sweep {
  run: string;
  stops: [kappa: number, run: string][];
  lastFrame: number;
}

// Layers: `components/shared/layers.py`.

type Group = { name: string; colour: string };

interface Layer {
  source: "labels" | "predicted" | "correct" | "rows" | "units" | "hits" | "u_matrix" | "unit_classes" | null;
  title?: string;
  values?: number[];
  groups?: Group[];
  missing?: Group;
  ends?: string[];
  shade?: string;
  isClusters?: boolean;
  /** Drawn as a smooth, faint surface. */
  isRelief?: boolean;
  /** Tints the ground where rows gather. */
  isIslands?: boolean;
  borders?: [Point, Point][];
  /** The groups whose names are written on the map, if not its own. */
  named?: Layer;
  usesWeights?: boolean;
  note?: string;
}

/** What Dash is asked about: one frame of a run or, while it `isLive`, its latest weights. */
interface ShownFrame {
  run: string;
  frame: number | null;
  isLive: boolean;
}

/** Each subject's rows in order, and what to call each of those: `components/shared/path_layer.py`. */
interface Paths {
  rows: number[][];
  captions: string[][];
  note?: string;
}

interface Layers {
  paths: Paths | null;
  shown: ShownFrame;
  points: Layer;
  units: Layer;
  prototypes: Layer & { sheet?: string; isInk?: boolean };
  /** The pinned row, and then the rows most like it. */
  nearest: number[];
  choices: { colour: string; background: string; k: number | null; show: string; paths: string | null; order: string | null };
}

interface Shading {
  values: number[] | Uint32Array | Float32Array | Int16Array;
  low: number;
  high: number;
  colours: [low: string, high: string];
  colourOf: (unit: number) => string;
}

/** `rank` counts the regions of one group, from the largest, and `size` the rows in this one. */
type Name = { text: string; colour: string; code: number; rank: number; size: number; x: number; y: number };

/** All that is needed to draw a map. Rows are given by position. */
interface Drawing {
  scene: Ground;
  frame: Placed;
  places: Places;
  layer: Layer;
  codes: Int16Array;
  unitLayer: Layer;
  shading: Shading | null;
  sheet: HTMLImageElement | null;
  isInk: boolean;
  names: Name[];
  selection: Uint8Array | null;
  ringed: number[];
  /** Other rows, whose islands lie beneath these. */
  beneath?: Drawing;
  paths: number[][];
  /** For each row on a path: which, and its subject and time in words. */
  steps: Map<number, { path: number; caption: string }>;
  nearest: number[];
}

/** The drawing of one frame of a run. */
type Picture = Drawing & { scene: Scene; frame: Frame };

/** What a person may know of a lesson's question: `sta_explorer/service/teaching/answers.py`. */
interface QuestionState {
  isClosed: boolean;
  /** A choice, or the number of a row. */
  given: string | null;
  solution: { correct: string; answer: string } | null;
  tally: Record<string, number> | null;
}

// Dash.

/** The last argument of a `browser_callback`. */
interface CallbackContext<Id = string, Value = unknown> {
  triggered: { prop_id: string; value: Value }[];
  triggered_id?: Id;
  /** By "id.property". */
  inputs: Record<string, Value>;
  states: Record<string, Value>;
}

interface Window {
  dash_clientside: { set_props(id: string | object, props: object): void };
  dash_component_api: { getLayout(id: string): { props: { data?: unknown; value?: unknown } } | undefined };
  dashAgGridComponentFunctions: object;
  dash_ag_grid: { getApiAsync(id: string): Promise<GridApi> };
}

/** The part of AG Grid that the Data page uses. */
interface GridApi {
  addEventListener(name: string, listener: (edit: { data: { name: string }; colDef: { field: string }; newValue: string }) => void): void;
  getSelectedRows(): { name: string }[];
  deselectAll(): void;
  setFilterModel(model: object | null): void;
}

declare const React: { createElement(tag: string, props: object | null, ...children: unknown[]): unknown };
