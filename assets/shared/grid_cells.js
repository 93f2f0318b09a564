// Cell renderers, which Dash AG Grid looks up by name. Unlike the modules, Dash loads this itself.

window.dashAgGridComponentFunctions = {
  // The grid's own editor opens on Enter, but takes a pointer two clicks. This takes one.
  Choice: ({ value, setValue, colDef, data }) =>
    value &&
    React.createElement(
      "select",
      {
        value,
        className: "cell-choice",
        tabIndex: -1,
        "aria-label": `${colDef.field} of ${data.name}`,
        onChange: (event) => setValue(event.target.value),
      },
      ...colDef.cellEditorParams.values.map((choice) => React.createElement("option", null, choice)),
    ),
  Picture: ({ value }) => React.createElement("img", { src: value, alt: "", className: "cell-picture" }),
};
