// Cell renderers, which Dash AG Grid looks up by name. Unlike the modules, Dash loads this itself.

window.dashAgGridComponentFunctions = {
  Picture: ({ value }) => React.createElement("img", { src: value, alt: "", className: "cell-picture" }),
};
