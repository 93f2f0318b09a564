format: 1
title: What κ does
summary: Handwritten digits, mapped by their pixels alone and then as even or odd.
controls: [kappa]
steps:
  - title: Pixels only
    view: {data: digits, label: even or odd, kappa: 0}
    text: >-
      Each point is a handwritten digit. At κ = 0 the map never sees a label: the
      colours and names are added afterwards.
    question: Does the map put all the even digits together?
    choices: ["Yes, in one half", "No, in several islands", "No, they are mixed with the odd"]
    correct: No, in several islands
    answer: >-
      Digits that look alike gather, so an island is mostly of one colour. But nothing
      in the pixels makes a 2 like a 4.

  - title: Labels only
    view: {data: digits, label: even or odd, kappa: 1}
    replay: yes
    text: >-
      At κ = 1 the map learns which differences tell even from odd, and plays down the
      rest. That is its lens. Drag κ to see the way there.
    question: What has become of the islands?
    choices: [They are as they were, The colours have mixed, They have gathered by colour]
    correct: They have gathered by colour
    answer: >-
      Islands of one colour have drawn together, so fewer names are needed. The map shows
      the concept more than the ten shapes.

  - title: What was gained
    view: {data: digits, label: even or odd, kappa: 1, panel: measures}
    text: >-
      "What the labels changed" scores rows that the map never saw, first at κ = 0 and
      then at κ = 1.
    question: How much better does the tidy map tell even from odd?
    choices: [Over 20 points better, About as well, Over 20 points worse]
    correct: About as well
    answer: >-
      Both figures are above 90%. The islands already kept even and odd apart. Here κ
      changes the picture far more than the predictions.
