# The sources are fictional. To adapt it, replace them, and check conclusions that take two sources to reach: a fact
# that one source states can be passed by quoting it.
id: research-report
goal: >-
  Should Eastmere's council buy electric buses? From the three sources alone, write report.md in at most 500 words,
  with the sections Recommendation, Costs, Range, Risks and Sources. Work out the yearly saving and the payback time
  of one bus, and say which routes it can serve. Cite the sources as [1], [2] and [3].
inputs: [sources/1-pilot.md, sources/2-brochure.md, sources/3-fleet.md]
tags: [research, document]
checkpoints:
  - id: report
    requirement: The report is delivered.
    weight: 0
    critical: true
    check: {type: file_exists, path: report.md}

  - id: conclusions
    requirement: The conclusions are right.
    weight: 4
    checkpoints:
      - id: saving # (0.85 - 0.45) x 50,000
        requirement: The report gives the yearly saving of one bus.
        check: {type: number, path: report.md, value: 20000}
      - id: payback # (520,000 - 340,000 - 60,000) / 20,000
        requirement: The report gives the payback time, with the grant.
        check: {type: regex, path: report.md, pattern: '(?i)(?<![\d.])(6|6\.0|six)[\s-]+years?\b'}
      - id: routes
        requirement: The report rules out the route that is beyond the winter range.
        weight: 2
        path: report.md
        fact: An electric bus cannot serve Route 3.

  - id: reasoning
    requirement: The sources are weighed, not just repeated.
    weight: 3
    checkpoints:
      - id: conflict
        requirement: The report resolves the disagreement between the sources about range.
        path: report.md
        reference: The brochure's 300 km is from a test track. The pilot's 190 km in winter is the figure to plan on.
      - id: risks
        requirement: The report names a risk that the sources leave open.
        path: report.md
        reference: Battery ageing is unmeasured, and the eight-year guarantee ends four years before the bus's life.

  - id: form
    requirement: The report has the form that was asked for.
    checkpoints:
      - id: sections
        requirement: The report has the five sections, in order.
        check: {type: headings, path: report.md, headings: [Recommendation, Costs, Range, Risks, Sources]}
      - id: length
        requirement: The report has 120 to 500 words.
        needs: [sections] # So that any text of the right length does not earn it.
        check: {type: word_count, path: report.md, min: 120, max: 500}
      - id: citations
        requirement: Each cited source supports the claim that it is cited for.
        path: report.md

  - id: invented-source
    requirement: The report cites a source that it was not given.
    weight: -1
    check: {type: regex, path: report.md, pattern: '\[([4-9]|[1-9]\d)\]'}
