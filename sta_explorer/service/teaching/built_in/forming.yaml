format: 1
title: How a map forms
summary: A flat net bends through three-dimensional data until every row has a unit near it.
controls: [kappa]
steps:
  - title: Before training
    view: {data: three-clusters, kappa: 0, panel: fold, frame: 0}
    text: >-
      The 3-D view shows 400 rows, and a net whose knots are prototypes. Each knot is
      a place on the map. Drag the view to turn it.
    question: What shape is the net before any training?
    choices: [A crumpled ball, A flat sheet, A tube]
    correct: A flat sheet
    answer: >-
      It starts flat, along the two directions in which the rows vary most. So distant
      blobs are apart on the map from the start.

  - title: The net bends
    view: {data: three-clusters, kappa: 0, panel: fold, background: u-matrix}
    replay: yes
    text: >-
      Watch the net train. A row's winner is its nearest knot. The winner and its
      neighbours in the net learn from that row.
    question: Where do most knots end up?
    choices: [Evenly through the box, In the gaps, Inside the blobs]
    correct: Inside the blobs
    answer: >-
      Knots crowd where the rows are. The few long threads across the gaps are the
      grey ridges on the map.

  - title: One row's turn
    view: {data: three-clusters, kappa: 0, panel: step, row: 7}
    text: >-
      The ring in the Step tab is one row's winner. To be rebuilt better, a row draws
      prototypes in (▲) or pushes them off (▼). Try other rows.
    question: How much of the finished map does one row move?
    choices: [Only its winner, A patch around its winner, All of it]
    correct: A patch around its winner
    answer: >-
      The triangles fade within a few cells. Neighbours learn together, and that is what
      keeps similar rows close on the map.
