# Checks and facts only, so it is graded with no key. To adapt it, replace orders.csv, the figures and the facts.
id: sales-review
goal: >-
  Review the Q3 sales in orders.csv (prices in dollars) and deliver a Word report of at most 400 words, with the
  sections Summary, Findings and Recommendations. Give the total revenue, name the product that earned most, chart the
  revenue by month with its figures, and explain any weak month.
inputs: [orders.csv]
tags: [analysis, document]
checkpoints:
  - id: report
    requirement: A Word report is delivered.
    weight: 0 # A pure gate: it earns nothing, and without it the task scores 0.
    critical: true
    check: {type: file_exists, path: "*.docx"}

  - id: findings
    requirement: The findings are right.
    weight: 4
    checkpoints:
      - id: total
        requirement: The report states the total revenue, without the cancelled orders.
        weight: 2
        check: {type: number, path: "*.docx", value: 412900}
      - id: months
        requirement: The report gives each month's revenue.
        checkpoints:
          - id: july
            requirement: The report gives the revenue of July.
            check: {type: number, path: "*.docx", value: 148500, near: July}
          - id: august
            requirement: The report gives the revenue of August.
            check: {type: number, path: "*.docx", value: 96200, near: August}
          - id: september
            requirement: The report gives the revenue of September.
            check: {type: number, path: "*.docx", value: 168200, near: September}
      - id: best-product
        requirement: The report names the product that earned most.
        path: "*.docx"
        fact: Kettles earned the most revenue. # One plain statement, in the words of the goal.
      - id: cause
        requirement: The report explains the August drop.
        weight: 2
        needs: [august] # Blocked, and 0, if the report missed the drop.
        path: "*.docx"
        fact: Sales fell in August because the kettles were out of stock.

  - id: advice # Remove the check to have a chat model weigh the advice itself.
    requirement: The recommendations take up the supply problem.
    check: {type: regex, path: "*.docx", pattern: '(?is)Recommendations.*(kettle|stock|inventory|suppl)'}

  - id: form
    requirement: The report has the form that was asked for.
    checkpoints:
      - id: sections
        requirement: The report has the three sections, in order.
        check: {type: headings, path: "*.docx", headings: [Summary, Findings, Recommendations]}
      - id: chart
        requirement: The report has a chart, drawn by Word or pasted as a picture.
        check: {type: graphics, path: "*.docx"}
      - id: length
        requirement: The report has 60 to 400 words.
        check: {type: word_count, path: "*.docx", min: 60, max: 400}

  - id: placeholder
    requirement: The report still holds placeholder text. # A penalty describes the fault.
    weight: -0.5
    check: {type: regex, path: "*.docx", pattern: '(?i)\b(TODO|TBD|lorem ipsum)\b|\[insert '}
