# yaml-language-server: $schema=rubric.schema.json
id: sales-summary # A run holds a folder of this name.
goal: >-
  Read orders.csv and write summary.md, of at most 150 words, with the sections Results and Advice. Give the total
  revenue, and the revenue of the product that earned most.
inputs: [orders.csv]
checkpoints:
  - id: delivered
    requirement: The summary is delivered.
    weight: 0 # A gate: it earns nothing, and without it the task scores 0.
    critical: true
    check: {type: file_exists, path: summary.md}

  - id: figures # A group scores the weighted mean of its parts.
    requirement: The figures are right.
    weight: 3
    checkpoints:
      - id: total
        requirement: The summary gives the total revenue.
        weight: 2
        check: {type: number, path: summary.md, value: 4150, near: total}
      - id: best
        requirement: The summary gives the revenue of the best product.
        check: {type: number, path: summary.md, value: 2400, near: kettles}

  - id: form
    requirement: The summary has the form that was asked for.
    checkpoints:
      - id: sections
        requirement: The summary has both sections.
        check: {type: headings, path: summary.md, headings: [Results, Advice]}
      - id: length
        requirement: The summary has at most 150 words.
        check: {type: word_count, path: summary.md, max: 150}

  # A leaf with no check goes to a judge. The embedded one can decide a fact, with no key:
  # - id: leader
  #   fact: Kettles earned the most revenue.
  #
  # Any other requirement needs a chat model (--judge MODEL):
  # - id: advice
  #   requirement: The advice follows from the results.
