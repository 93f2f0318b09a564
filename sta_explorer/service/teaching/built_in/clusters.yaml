format: 1
title: Finding clusters
summary: Two ways to cut a map of irises into groups, with no help from the labels.
controls: [kappa, view]
steps:
  - title: Ridges
    view: {data: iris, kappa: 0, background: u-matrix}
    text: >-
      The background is grey where neighbouring prototypes differ, so a ridge is a gap
      in the data.
    question: Point at the species that the strongest ridge cuts off.
    answer: >-
      It is setosa. No such gap parts versicolor from virginica, so the ridge makes two
      groups of three species.

  - title: k-means, with k = 2
    view: {data: iris, kappa: 0, background: clusters, k: 2}
    text: The background now shows two clusters, found by k-means among the prototypes.
    question: Which species has a cluster to itself?
    choices: [setosa, versicolor, virginica]
    correct: setosa
    answer: k-means cuts where the ridge was. Two methods that agree are a good sign.

  - title: k-means, with k = 3
    view: {data: iris, kappa: 0, background: clusters, k: 3}
    text: >-
      k-means gives as many clusters as you ask for, gap or no gap. Look at the colours
      along the new border.
    question: Are the three clusters the three species?
    choices: [Exactly, Roughly, Not at all]
    correct: Roughly
    answer: >-
      Each cluster is mostly one species, but the new border follows no gap, and some
      flowers lie on its wrong side.
