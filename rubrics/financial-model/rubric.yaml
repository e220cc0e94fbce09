# To adapt it, replace the assumptions and work out the cells. Formulas are recomputed, so a stored result earns
# nothing. The goal fixes the layout so that `formulas` can name cells; for a free layout, give it `min` instead.
id: financial-model
goal: >-
  Build an Excel model of our coffee subscription from assumptions.csv. Put the assumptions on a sheet named Inputs.
  On a sheet named Model, put the years 2026 to 2028 in B1:D1 and, in rows 2 to 7, Subscribers, Revenue, Cost of goods,
  Fixed costs, Operating profit and Margin. In B9, give the NPV of the operating profit at the start of 2026, with each
  year's profit arriving at its end. Every figure must update when an input changes. When do we first make a profit?
inputs: [assumptions.csv]
tags: [finance, spreadsheet]
checkpoints:
  - id: workbook
    requirement: An Excel workbook is delivered.
    weight: 0
    critical: true
    check: {type: file_exists, path: "*.xlsx"}

  - id: figures
    requirement: The figures are right.
    weight: 3
    checkpoints:
      - id: revenue # 1,000 x 1.5 x 1.5 x 240
        requirement: The revenue of 2028 reflects compound growth.
        check: {type: table_cell, path: "*.xlsx", sheet: Model, row: Revenue, column: "2028", equals: 540000}
      - id: loss # 240,000 x 0.6 - 180,000
        requirement: 2026 shows the operating loss.
        check: {type: table_cell, path: "*.xlsx", sheet: Model, row: Operating profit, column: "2026", equals: -36000}
      - id: npv # -36,000 / 1.1 + 36,000 / 1.1^2 + 144,000 / 1.1^3
        requirement: The NPV discounts each year from its end.
        weight: 2
        check: {type: table_cell, path: "*.xlsx", sheet: Model, cell: B9, equals: 105214.12, tolerance: 1}
      - id: break-even
        requirement: The reply names the first profitable year.
        path: final.txt
        fact: The business first makes a profit in 2027.

  - id: build
    requirement: The model can be reused.
    weight: 3
    checkpoints:
      - id: live
        requirement: The computed cells hold formulas, not typed results.
        weight: 2
        check: {type: formulas, path: "*.xlsx", sheet: Model, cells: [C2, D2, B3, C3, D3, B6, C6, D6, B9]}
      - id: no-errors
        requirement: No cell shows an error.
        check: {type: no_error_cells, path: "*.xlsx"}
      - id: linked
        requirement: The formulas take every assumption from the Inputs sheet, with none typed into them.
        path: "*.xlsx"
      - id: formats
        requirement: Amounts and percentages are formatted so that they can be read at a glance.
        path: "*.xlsx"
        visual: true
