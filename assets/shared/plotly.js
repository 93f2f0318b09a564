// Plotly, for the figures that the browser updates by itself.

import { byId } from "./dom.js";

export const CLEAR = "rgba(0,0,0,0)";
export const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false, showAxisDragHandles: false, typesetMath: false };

/** @type {Promise<PlotlyApi> | undefined} */
let loading;

/** Dash serves the script of the Python package, and its own graphs then use this copy. */
export function loadPlotly() {
  return (loading ??= new Promise((resolve, reject) => {
    if (window.Plotly) return resolve(window.Plotly);
    const script = document.createElement("script");
    // With a version in its name Dash lets browsers keep it. Otherwise it reads and packs 5 MB for each visit.
    const version = JSON.parse(byId("_dash-config").textContent ?? "").plotly_version.replace(/\W/g, "_");
    script.src = `_dash-component-suites/plotly/package_data/plotly.v${version}m0.min.js`;
    script.onload = () => resolve(/** @type {PlotlyApi} */ (window.Plotly));
    script.onerror = () => {
      loading = undefined;
      reject(new Error("Plotly did not load. Check that the server is running, and reload the page."));
    };
    document.head.append(script);
  }));
}

/** Plotly draws the tags and links that it finds in text, so users' text passes through here. @param {string} text */
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
