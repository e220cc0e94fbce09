# To adapt it, replace tickets.csv and work out the answers from it. Name files and columns in the goal, so that code
# can check them.
id: data-analysis
goal: >-
  tickets.csv is a raw export of March's support tickets. A ticket is on time if it closes within 8 hours (high
  priority) or 24 hours (normal). Leave out open tickets. Deliver teams.csv (team, tickets, median_hours,
  on_time_percent), late.csv (ticket, hours; slowest first) and notes.md, which says how you cleaned the data,
  which team does worst, what the support manager should do first and how far the figures can be trusted.
inputs: [tickets.csv]
tags: [analysis, table]
checkpoints:
  - id: teams
    requirement: The table of teams is right.
    weight: 3
    checkpoints:
      - id: shape
        requirement: teams.csv has the four columns and one row for each of the three teams.
        check: {type: table, path: teams.csv, columns: [team, tickets, median_hours, on_time_percent], rows: 3}
      # Single cells give part credit. Choose one for each trap in the data.
      - id: duplicates
        requirement: A ticket that was exported twice counts once.
        check: {type: table_cell, path: teams.csv, row: Billing, column: tickets, equals: 5}
      - id: open-tickets
        requirement: Shipping's count has both spellings of its name and no open ticket.
        check: {type: table_cell, path: teams.csv, row: Shipping, column: tickets, equals: 4}
      - id: median
        requirement: Technical's time is the median, which its one slow ticket does not move.
        check: {type: table_cell, path: teams.csv, row: Technical, column: median_hours, equals: 6}
      - id: on-time
        requirement: A ticket closed in exactly the time allowed is on time.
        check: {type: table_cell, path: teams.csv, row: Technical, column: on_time_percent, equals: 80}

  - id: late # A whole table is all or nothing.
    requirement: late.csv lists just the late tickets, slowest first.
    weight: 2
    check: {type: table_equals, path: late.csv, reference: expected/late.csv, ordered: true, tolerance: 0.05}

  - id: notes
    requirement: The notes tell the manager what matters.
    weight: 2
    checkpoints:
      - id: worst-team
        requirement: The notes name the team that is late most often.
        path: notes.md
        fact: Shipping does worst.
      - id: cleaning
        requirement: The notes disclose the duplicates.
        path: notes.md
        fact: Duplicate rows were removed.
      - id: advice
        requirement: The first action that the notes advise follows from the figures.
        path: notes.md
      - id: caution
        requirement: The notes warn that so few tickets support only tentative conclusions.
        path: notes.md
        scale: binary
