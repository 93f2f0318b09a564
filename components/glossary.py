"""One sentence for each term that the pages use."""

GLOSSARY = {
    "κ": "How much the labels steer the map: not at all at 0, and entirely at 1.",
    "Label": "The column of classes that steers the map as κ rises; it is never a feature.",
    "Grid": "The map's rows and columns of units; each row of data lands on its most similar unit.",
    "Epochs": "Passes over the training rows; left empty, the run takes a fixed budget of steps.",
    "N₀": "The width of a winning unit's neighbourhood when training starts.",
    "N∞": "The width of a winning unit's neighbourhood when training ends.",
    "σ": "How far from its prototype a unit still responds, as a multiple of the default.",
    "Prototype rate": "How fast the prototypes learn, as a multiple of the default.",
    "Output rate": "How fast the decoder and the classifier learn, as a multiple of the default.",
    "Anchor": "The pull that keeps the map in order; 0 trains on the paper's loss alone.",
    "Seed": "Fixes the held-out rows and the order of training, so that a run can be repeated.",
    "Held-out share": "The share of rows kept from training, to test the map on unseen rows.",
    "CSI": "Class similarity index: the share of a row's map neighbours that have its class.",
    "Reconstruction error": "The decoder's mean squared error on features scaled from 0 to 1.",
    "Classification error": "The share of labelled rows that the classifier gets wrong.",
    "Topographic error": "The share of rows whose two most similar units are not neighbours.",
    "Quantisation error": "The mean distance from a row to the prototype of its unit.",
    "Unit-vote error": "The error when each row takes the commonest training class of its unit.",
    "Balanced accuracy": "The share of right predictions in each class, averaged over the classes.",
    "Labels": "Columns of classes that can steer the map; none is a feature, and the first leads.",
    "Bands": "How many classes of about equal size to cut the first label's numbers into.",
    "Hold out by": "Keeps each group, such as a subject or batch, wholly in training or held out.",
    "Background": "Shades each unit; the U-matrix is strong where neighbouring units differ.",
}

MEASURE_TITLES = {
    "csi": "CSI",
    "topographic_error": "Topographic error",
    "reconstruction_error": "Reconstruction error",
    "quantization_error": "Quantisation error",
    "classification_error": "Classification error",
    "unit_vote_error": "Unit-vote error",
    "balanced_accuracy": "Balanced accuracy",
}
