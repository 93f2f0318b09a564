"""The lessons. `tests/test_lessons.py` checks each step's words against its run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sta_explorer.service.settings import RunSettings


@dataclass(frozen=True, kw_only=True)
class Step:
    title: str
    look: str
    question: str
    answer: str
    kappa: float
    label: str | None = None
    shuffled: bool = False
    colour: str = "class"
    background: str = "u-matrix"
    k: int | None = None
    panel: str = "measures"
    row: int | None = None
    """Pinned, from 1."""
    playback: Literal["start", "replay"] | None = None


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    data: str
    controls: tuple[str, ...]
    steps: tuple[Step, ...]
    lens: float = 1.0

    def link(self, step: Step) -> Mapping[str, str]:
        names = "kappa", "label", "shuffled", "colour", "background", "k", "panel", "row"
        values: dict[str, Any] = {"data": self.data, "lens": self.lens}
        values |= {n: getattr(step, n) for n in names}
        return {name: str(value) for name, value in values.items() if value is not None}

    def settings(self, step: Step) -> RunSettings:
        return RunSettings(
            data=self.data,
            label=step.label,
            kappa=step.kappa,
            shuffled=step.shuffled,
            lens=self.lens,
        )


FORMING = Lesson(
    "How a map forms",
    "A flat grid bends through three-dimensional data until every row has a unit near it.",
    "three-clusters",
    ("kappa",),
    (
        Step(
            title="A flat sheet",
            look="On the right are 400 rows in three dimensions, and a grid of prototypes. "
            "The map shows each row on the unit whose prototype is nearest.",
            question="Before any training, why are the distant blobs already apart on the map?",
            answer="The grid starts as a flat sheet along the two directions in which the rows "
            "vary most.",
            kappa=0,
            panel="fold",
            playback="start",
        ),
        Step(
            title="The sheet bends",
            look="Watch the grid as it trains. A winning unit drags its neighbours along, and the "
            "neighbourhood starts wide and narrows.",
            question="Where do most prototypes end up?",
            answer="Inside the blobs. The rest are stretched across the gaps, and make the "
            "strong ridges of the U-matrix.",
            kappa=0,
            panel="fold",
            playback="replay",
        ),
        Step(
            title="One row's turn",
            look="Here is what one row asks of the finished map. Click other rows on the map to "
            "see theirs.",
            question="Does a row move the whole map?",
            answer="No. By now nearly all of its effect falls within three cells of its winner.",
            kappa=0,
            panel="step",
            row=1,
            background="activation",
        ),
    ),
)

KAPPA = Lesson(
    "What κ does",
    "Handwritten digits, mapped by their pixels alone and then by their labels.",
    "digits",
    ("kappa", "verdict"),
    (
        Step(
            title="Pixels only",
            look="At κ = 0 the map never sees a label; the colours are added afterwards. CSI is "
            "the share of a row's neighbours that have its class.",
            question="Why do the digits gather at all?",
            answer="Digits of one class look alike, so CSI is already over 0.75. Guessing would "
            "give 0.1.",
            kappa=0,
        ),
        Step(
            title="Half and half",
            look="Now the map must both rebuild each picture and name its digit. Watch the borders "
            "between colours, and the three measures.",
            question="Do the labels cost any reconstruction?",
            answer="Hardly: its error stays within a fifth of what it was, while CSI rises.",
            kappa=0.5,
        ),
        Step(
            title="Labels only",
            look="At κ = 1 only the classifier trains. Compare the CSI of training rows with that "
            "of held-out rows, the diamonds.",
            question="Is the cleaner map a trick?",
            answer="No. CSI rose for held-out rows too, and the map never saw their labels.",
            kappa=1,
        ),
    ),
)

CONCEPT = Lesson(
    "The same data, another concept",
    "Four measurements of penguins, read as species, as sex and as island.",
    "penguins",
    ("label", "kappa", "verdict"),
    (
        Step(
            title="Species",
            look="The features are bill length and depth, flipper length and body mass. The label "
            "is the species.",
            question="Do these measurements tell the species?",
            answer="Yes. Fewer than one in ten held-out penguins is given the wrong one.",
            kappa=1,
            label="species",
            background="predicted",
        ),
        Step(
            title="Sex",
            look="The rows are the same, but the map now learns each penguin's sex. The background "
            "is what it predicts in each unit.",
            question="Is there one region for females and one for males?",
            answer="No. Each species keeps a part of the map, and is split in two within it.",
            kappa=1,
            label="sex",
            background="predicted",
        ),
        Step(
            title="Island",
            look="Now the label is the island where each penguin was found. The colours show "
            "which predictions are wrong.",
            question="Why does this concept fail for so many rows?",
            answer="Adelie penguins live on all three islands and measure much the same on each. "
            "Most of the errors are theirs.",
            kappa=1,
            label="island",
            colour="correct",
            background="predicted",
        ),
    ),
)

FOOLED = Lesson(
    "Fooled by labels",
    "A supervised map can separate anything. Held-out rows show when it means nothing.",
    "bupa",
    ("kappa", "shuffled", "verdict"),
    (
        Step(
            title="A tangle",
            look="These are blood tests and drinking habits of 345 men. The label, selector, has "
            "often been taken for a diagnosis.",
            question="Do the features set the two classes apart?",
            answer="Hardly. Held-out CSI is under 0.65, and guessing would give about 0.5.",
            kappa=0,
        ),
        Step(
            title="Untangled?",
            look="At κ = 1 the circles sort themselves into patches of one colour. Now look at "
            "the diamonds, which the map did not train on.",
            question="Has the map found something?",
            answer="Little or nothing. Training CSI is over 0.8, but held-out CSI is still under "
            "0.65. In fact selector only marks an old train/test split.",
            kappa=1,
        ),
        Step(
            title="Pure noise",
            look="These labels have been dealt out at random, so there is nothing to find.",
            question="Could you tell from the circles alone?",
            answer="No: training CSI is still over 0.75. Only the held-out rows, and the verdict "
            "that rests on them, give it away.",
            kappa=1,
            shuffled=True,
        ),
    ),
    lens=0,  # The paper's network memorises more plainly.
)

CLUSTERS = Lesson(
    "Finding clusters",
    "Two ways to cut a map of irises into groups, with no help from the labels.",
    "iris",
    ("kappa", "view"),
    (
        Step(
            title="Ridges",
            look="The U-matrix is strong where neighbouring prototypes differ, so a ridge is a gap "
            "in the data.",
            question="There are three species. How many groups does the strongest ridge make?",
            answer="Two. It cuts setosa off, and leaves versicolor and virginica together.",
            kappa=0,
        ),
        Step(
            title="k-means, with k = 2",
            look="The background now shows k-means run on the prototypes. Each row takes its "
            "unit's cluster.",
            question="Does k-means agree with the ridge?",
            answer="Yes. One cluster is setosa, and the other is the rest.",
            kappa=0,
            background="clusters",
            k=2,
        ),
        Step(
            title="k-means, with k = 3",
            look="k-means gives as many clusters as you ask for, gap or no gap. Look along the "
            "new border.",
            question="Are the three clusters the three species?",
            answer="Roughly. The new border is not a gap, and between 5 and 25 flowers fall on "
            "its wrong side.",
            kappa=0,
            background="clusters",
            k=3,
        ),
    ),
)

LESSONS = {
    "forming": FORMING,
    "kappa": KAPPA,
    "concept": CONCEPT,
    "fooled": FOOLED,
    "clusters": CLUSTERS,
}
