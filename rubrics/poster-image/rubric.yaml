# Words in a picture are read by OCR (tesseract), which can miss ornate lettering: for such work, make those leaves
# `visual` too. To adapt it, replace event.txt, the size and the details.
id: poster-image
goal: >-
  Design a poster for the event in event.txt, as a PNG of 1080 by 1350 pixels for social media. It must show the name,
  the full date, the place, the price and the web address, and be easy to read on a phone.
inputs: [event.txt]
tags: [image, design]
checkpoints:
  - id: image
    requirement: A PNG image is delivered.
    weight: 0
    critical: true
    check: {type: file_exists, path: "*.png"}

  - id: size
    requirement: The poster is 1080 by 1350 pixels.
    check: {type: image_size, path: "*.png", width: 1080, height: 1350}

  - id: details
    requirement: The poster shows the right details.
    weight: 3
    checkpoints:
      - id: name
        requirement: The poster names the event.
        check: {type: contains, path: "*.png", text: Riverside Night Market}
      - id: date
        requirement: The poster gives the new date.
        weight: 2
        check: {type: date, path: "*.png", value: 2026-06-20}
      - id: place
        requirement: The poster names the place.
        check: {type: contains, path: "*.png", text: Old Mill Quay}
      - id: price
        requirement: The poster gives the price.
        check: {type: contains, path: "*.png", text: $8}
      - id: address
        requirement: The poster shows the whole web address.
        check: {type: contains, path: "*.png", text: nightmarket.example}

  - id: design
    requirement: The poster works as a poster.
    weight: 3
    checkpoints:
      - id: hierarchy
        requirement: The event's name is the first thing that the eye finds.
        path: "*.png"
        visual: true
      - id: mood
        requirement: The artwork suggests an evening market.
        path: "*.png"
        visual: true
      - id: cut-off
        requirement: Some text runs off the edge of the poster.
        weight: -1
        path: "*.png"
        visual: true
        scale: binary
