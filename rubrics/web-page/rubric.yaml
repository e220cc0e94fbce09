# Needs the `browser` extra. To adapt it, name in the goal each element that a step or selector uses. Every check
# starts from a fresh page, so it carries all of its own steps.
id: web-page
goal: >-
  Build index.html, an order pad for our café that works offline. Staff choose from select#item, which lists just the
  names in menu.csv, type into input#quantity and press button#add. Each addition is a line of ul#order with a
  button.remove, and #total shows the sum, as in $7.50. The order survives a reload. A quantity under 1 is refused, with
  a message in #error, which is otherwise empty.
inputs: [menu.csv]
tags: [web, code]
checkpoints:
  - id: page
    requirement: The page is delivered.
    weight: 0
    critical: true
    check: {type: file_exists, path: index.html}

  - id: behaviour
    requirement: The order pad works.
    weight: 3
    checkpoints:
      - id: add
        requirement: Adding an item puts it on the order.
        check:
          type: html
          path: index.html
          steps: [{select: "#item", text: Carrot cake}, {fill: "#quantity", text: 1}, {click: "#add"}]
          selector: "#order li"
          text: Carrot cake
          equals: 1
      - id: total # 3 x 2.20 + 2 x 2.70
        requirement: The total is the sum of the lines, to the cent.
        weight: 2
        check:
          type: html
          path: index.html
          steps: &two-lines
            - {select: "#item", text: Espresso}
            - {fill: "#quantity", text: 3}
            - {click: "#add"}
            - {select: "#item", text: Croissant}
            - {fill: "#quantity", text: 2}
            - {click: "#add"}
          selector: "#total"
          text: $12.00
      - id: remove
        requirement: Removing a line takes it off the total.
        needs: [add]
        check:
          type: html
          path: index.html
          steps: [{select: "#item", text: Espresso}, {fill: "#quantity", text: 1}, {click: "#add"}, {click: .remove}]
          selector: "#total"
          text: $0.00
      - id: reload
        requirement: The order survives a reload.
        needs: [add]
        check:
          type: html
          path: index.html
          steps: [{select: "#item", text: Espresso}, {fill: "#quantity", text: 1}, {click: "#add"}, {reload: true}]
          selector: "#order li"
          equals: 1
      - id: refusal
        requirement: A quantity of 0 brings a message.
        check:
          type: html
          path: index.html
          steps: [{select: "#item", text: Espresso}, {fill: "#quantity", text: 0}, {click: "#add"}]
          selector: "#error:not(:empty)"

  - id: design
    requirement: The order pad is easy to use.
    checkpoints:
      - id: layout
        requirement: With an order entered, its lines and total can be read at a glance.
        path: index.html
        visual: true
        steps: *two-lines # The judge sees the page after these.
      - id: labels
        requirement: Every control has a label that says what it is for.
        path: index.html
