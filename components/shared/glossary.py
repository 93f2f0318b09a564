"""One sentence for each term that the pages use."""

from sta_explorer.service.settings import SETTINGS

GLOSSARY = {
    **{setting.title: setting.help for setting in SETTINGS.values()},
    "CSI": "Class similarity index: the share of a row's map neighbours that have its class.",
    "Reconstruction error": "The decoder's mean squared error on features scaled from 0 to 1.",
    "Classification error": "The share of labelled rows that the classifier gets wrong.",
    "Topographic error": "The share of rows whose two most similar units are not neighbours.",
    "Quantisation error": "The mean distance from a row to the prototype of its unit.",
    "Unit-vote error": "The error when each row takes the commonest training class of its unit.",
    "Map accuracy": (
        "How often a held-out row's ten nearest training rows on the map give its class, "
        "with every class counted equally."
    ),
    "Map R²": (
        "The share of the label's variance among held-out rows that their ten nearest training "
        "rows on the map explain."
    ),
    "Predictor's balanced accuracy": (
        "The share of the network's own predictions that are right, averaged over the classes. "
        "They are not read off the picture, as map accuracy is."
    ),
    "Predictor's R²": (
        "The share of the label's variance that the network's own predictions explain. "
        "They are not read off the picture, as map R² is."
    ),
    "Labels": "Columns of classes that can steer the map; none is a feature, and the first leads.",
    "Bands": "Cuts the first label's numbers into classes: of about equal size, or at your edges.",
    "Hold out by": "Keeps each group, such as a subject or batch, wholly in training or held out.",
    "Seeds": "How many times to repeat each κ, each time with another split and training order.",
    "What the labels changed": (
        "Each unseen row is predicted by its ten nearest training rows on the map, at κ = 0 and "
        "at your κ. In brackets is the gain's 99% interval, wide enough for trying ten κ. "
        "A κ is suggested only if that lies above 0."
    ),
    "Importance": (
        "A column's share of the map's distances. The figure is how far that lies above its share "
        "under shuffled labels. Click one to make it the background."
    ),
    "Trustworthiness": "How far neighbours in the picture are neighbours in the data; 1 is best.",
    "Precision at 5": "The share of the first five answers that are right, on held-out pictures.",
    "Search": (
        "Selects rows by a word or number. Try row 71, or mass > 4,000 and sex != male. "
        "On a map of text by meaning, a sentence finds those that say much the same."
    ),
    "k": "How many clusters to cut the map into; by default, as many as there are classes.",
    "F": "The harmonic mean of precision and recall.",
    "Precision": "Of the pairs of rows that share a cluster, the share that share a class.",
    "Recall": "Of the pairs of rows that share a class, the share that share a cluster.",
    "JAC": "Jaccard: of the pairs that share a class or a cluster, the share that share both.",
    "FM": "Fowlkes–Mallows: the geometric mean of precision and recall.",
    "Gain over κ = 0": "How much better an unseen row's ten nearest rows on the map predict it.",
    "Silhouette": "How much nearer rows are to their own cluster than to the next; 1 is best.",
    "Show": "What to draw: the rows, or a picture for each unit.",
    "Background": "Islands are where rows gather; the U-matrix is strong where units differ.",
}

MEASURE_TITLES = {
    "csi": "CSI",
    "topographic_error": "Topographic error",
    "reconstruction_error": "Reconstruction error",
    "quantization_error": "Quantisation error",
    "classification_error": "Classification error",
    "unit_vote_error": "Unit-vote error",
    "balanced_accuracy": "Predictor's balanced accuracy",
    "r2": "Predictor's R²",
}
