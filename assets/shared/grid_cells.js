// Cell renderers, which Dash AG Grid looks up by name. Unlike the modules, Dash loads this itself.

/**
 * @typedef {{value: string, setValue(value: string): void, data: {name: string},
 *   colDef: {field: string, cellEditorParams: {values: string[]}}}} Cell
 */

window.dashAgGridComponentFunctions = {
  // The grid's own editor opens on Enter, but takes a pointer two clicks. This takes one.
  /** @param {Cell} cell */
  Choice: ({ value, setValue, colDef, data }) =>
    value &&
    React.createElement(
      "select",
      {
        value,
        className: "cell-choice",
        tabIndex: -1,
        "aria-label": `${colDef.field} of ${data.name}`,
        onChange: (/** @type {{target: HTMLSelectElement}} */ event) => setValue(event.target.value),
      },
      ...colDef.cellEditorParams.values.map((choice) => React.createElement("option", null, choice)),
    ),
  /** @param {Cell} cell */
  Picture: ({ value }) => React.createElement("img", { src: value, alt: "", className: "cell-picture" }),
};
