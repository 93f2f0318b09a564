format: 1
title: The same data, another concept
summary: Four measurements of penguins, read as species, as sex and as island.
controls: [label, kappa]
steps:
  - title: Species
    view: {data: penguins, label: species, kappa: 1}
    text: >-
      Each penguin has a bill length and depth, a flipper length and a body mass. The
      map learns its species.
    question: Do these measurements tell the species?
    choices: [Nearly always, About half the time, No better than a guess]
    correct: Nearly always
    answer: Each species has its own named region, with hardly a stray in it.

  - title: Sex
    view: {data: penguins, label: sex, kappa: 1}
    text: The penguins and measurements are the same, but now the map learns their sex.
    question: How do females and males lie?
    choices: [Mixed everywhere, Mostly apart, Apart without exception]
    correct: Mostly apart
    answer: >-
      The colours meet along borders, where a few penguins are on the wrong side. One
      table holds more than one concept, and the label picks which is drawn.

  - title: Island
    view: {data: penguins, label: island, kappa: 1}
    text: Now the colours are the islands where the penguins were found.
    question: Point at a place where the map cannot tell the island.
    answer: >-
      In one part of the map all three colours are mixed, while other parts have only
      one. The next step shows who lives there.

  - title: Why it fails
    view: {data: penguins, label: island, kappa: 1, colour: "column:species", background: predicted}
    text: >-
      The same map, with points coloured by species. The background is the island that
      it predicts in each place.
    question: Which species is spread over several islands' backgrounds?
    choices: [Adelie, Chinstrap, Gentoo]
    correct: Adelie
    answer: >-
      Adelies live on all three islands and measure much the same on each. No κ can
      find what the measurements do not hold.
