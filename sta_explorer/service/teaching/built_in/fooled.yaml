format: 1
title: Fooled by labels
summary: A supervised map can separate anything. Held-out rows show when it means nothing.
controls: [kappa, shuffled]
# lens: 0 is the paper's network, which memorises more plainly.
steps:
  - title: A tangle
    view: {data: bupa, lens: 0, kappa: 0}
    text: >-
      These are blood tests and drinking habits of 345 men. Their label, selector, has
      often been taken for a diagnosis.
    question: Do the features set the two colours apart?
    choices: ["Yes, in two regions", "No, they are mixed"]
    correct: No, they are mixed
    answer: Wherever you look, points of the other colour are close by.

  - title: Untangled?
    view: {data: bupa, lens: 0, kappa: 1, panel: measures}
    text: >-
      The map has trained on the circles' labels, and not on the diamonds, which are
      held out. Under Measures, read the classification error of each.
    question: Which does the map get wrong more often?
    choices: [The training rows, The held-out rows, Both alike]
    correct: The held-out rows
    answer: >-
      It is nearly always right about rows that it has seen, and often wrong about the
      rest. It has memorised. In fact selector only marks an old train/test split.

  - title: Pure noise
    view: {data: bupa, lens: 0, kappa: 1, shuffled: true, panel: measures}
    text: >-
      These labels were dealt out at random, so there is nothing to find. Read the
      classification error again.
    question: Which figure gives the noise away?
    choices: [The training error, The held-out error, Neither]
    correct: The held-out error
    answer: >-
      The training error still looks good, while the held-out error is near a coin's
      50%. Trust a supervised map only on rows that it never saw.
