# Needs ffmpeg and tesseract. Text is read from up to 8 frames, so a caption that is shown only briefly can be missed.
# To adapt it, replace recipe.txt, the length and the figures.
id: how-to-video
goal: >-
  Turn recipe.txt into a silent MP4 of 10 to 15 seconds for the screen in our shop, with the amounts changed to serve
  two. Open with a title, then show one captioned step at a time.
inputs: [recipe.txt]
tags: [video]
checkpoints:
  - id: video
    requirement: An MP4 video is delivered.
    weight: 0
    critical: true
    check: {type: file_exists, path: "*.mp4"}

  - id: length
    requirement: The video lasts 10 to 15 seconds.
    check: {type: duration, path: "*.mp4", min: 10, max: 15}

  - id: captions
    requirement: The captions give the recipe for two.
    weight: 3
    checkpoints:
      - id: coffee
        requirement: The coffee is doubled.
        check: {type: number, path: "*.mp4", value: 30, near: coffee}
      - id: water
        requirement: The water is doubled.
        check: {type: number, path: "*.mp4", value: 500, near: water}
      - id: time
        requirement: The time is not doubled.
        check: {type: number, path: "*.mp4", value: 3, near: minutes}

  - id: viewing
    requirement: A passer-by can follow the video.
    weight: 2
    checkpoints:
      - id: sequence
        requirement: After a title, the steps appear one at a time in the recipe's order.
        path: "*.mp4"
        visual: true
      - id: legible
        requirement: The captions can be read from across a shop.
        path: "*.mp4"
        visual: true
