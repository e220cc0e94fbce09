- id: ferry
  goal: Write a note on the ferry timetable.
  tags: [writing]
  checkpoints:
    - {id: note, requirement: A note is delivered., weight: 0, critical: true, check: {type: file_exists, path: "*.md"}}
    - id: content
      requirement: The note is complete.
      weight: 3
      checkpoints:
        - {id: first, requirement: It names the first sailing., check: {type: contains, text: "06:40"}}
        - {id: last, requirement: It names the "last sailing"., needs: [first]}
        - {id: fare, requirement: It gives the "fare"., holdout: true}
    - {id: guess, requirement: It says "probably"., weight: -1}
- id: tides
  goal: Say when the tide is high.
  checkpoints:
    - {id: time, requirement: It says "noon".}
    - {id: look, requirement: The chart is legible., check: {type: pending, reason: Nobody has written this check.}}
