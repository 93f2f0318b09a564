format: 1
title: Only the batch
summary: A convincing map of a disease, which holds for unseen rows and is only the clinic.
controls: [label, kappa]
steps:
  - title: A discovery?
    view: {data: clinics, label: diagnosis, kappa: 0}
    text: >-
      These are eight blood tests of 600 made-up patients. At κ = 0 the map has not seen
      who is ill, so it cannot have memorised that.
    question: Do the tests set the ill apart?
    choices: ["Yes, one island is mostly ill", "No, the colours are mixed"]
    correct: Yes, one island is mostly ill
    answer: >-
      They do, and the held-out diamonds agree. It looks as if we had found a test for
      the disease.

  - title: Who took the blood?
    view: {data: clinics, label: clinic, kappa: 0}
    text: The same patients are now coloured by the clinic that saw them.
    question: What is each island?
    choices: [A kind of patient, One clinic, A mixture of clinics]
    correct: One clinic
    answer: >-
      Each clinic's instrument reads a little differently, and the north clinic sees most
      of the ill. Held-out rows cannot warn of this, since they are from the same clinics.

  - title: Take the clinic out
    view: {data: clinics, label: diagnosis, regress_out: clinic, kappa: 0}
    text: >-
      "Take out" removes each clinic's shift from the tests, without looking at the
      diagnosis. A real sign of the disease would remain.
    question: What is left of the separation?
    choices: [All of it, About half, Nothing]
    correct: Nothing
    answer: >-
      Within a clinic, the ill look just like the well. Before you believe a map, ask
      what else differs between its classes.
