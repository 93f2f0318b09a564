// What a drawn map reports, and the part of Plotly that is used. Only `tsc` reads this.

/** A name that found room, in pixels. */
type WrittenName = Name & { fontSize: number; left: number; top: number; width: number; height: number };

type Showing = "points" | "density" | "pictures";

/** `members`, `takes` and `fullName` are ours: `assets/map/figure_traces.js`. */
type Trace = { members?: number[]; takes?: import("./map/picture.js").Gesture; fullName?: string; [attribute: string]: unknown };

interface PlotEvents {
  plotly_hover: { points: { curveNumber: number; pointNumber: number }[] };
  plotly_unhover: unknown;
  plotly_selected: { lassoPoints?: { x: number[]; y: number[] } } | undefined;
  plotly_relayouting: unknown;
  plotly_relayout: object;
  plotly_legendclick: { curveNumber: number; event: MouseEvent };
  plotly_legenddoubleclick: unknown;
}

/** An element once Plotly has drawn in it. */
interface Plot extends HTMLDivElement {
  data: Trace[];
  layout: Record<"xaxis" | "yaxis", { range: number[] }>;
  on<Name extends keyof PlotEvents>(name: Name, listener: (event: PlotEvents[Name]) => unknown): void;
}

type LegendEntry = SVGGElement & { __data__: [{ trace: { index: number }; groupTitle?: object }] };

interface PlotlyApi {
  react(node: HTMLElement, traces: Trace[], layout: object, config: object): Promise<unknown>;
  purge(node: HTMLElement): void;
}

interface Window {
  Plotly?: PlotlyApi;
}
