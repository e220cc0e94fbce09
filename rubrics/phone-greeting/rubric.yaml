# Needs ffmpeg and the `speech` extra. Checks and judges get a transcript, never the sound, so ask nothing about the
# voice. To adapt it, replace practice.txt, and allow for the ways in which a transcript may spell names and numbers.
id: phone-greeting
goal: >-
  Record the out-of-hours phone greeting for the practice in practice.txt, as an MP3 of 8 to 20 seconds. Name the
  practice, say on which days it is open and what to do in an emergency, and invite a message.
inputs: [practice.txt]
tags: [audio]
checkpoints:
  - id: recording
    requirement: An MP3 recording is delivered.
    weight: 0
    critical: true
    check: {type: file_exists, path: "*.mp3"}

  - id: length
    requirement: The greeting lasts 8 to 20 seconds.
    check: {type: duration, path: "*.mp3", min: 8, max: 20}

  - id: words
    requirement: The greeting tells callers what they need.
    weight: 4
    checkpoints:
      - id: name
        requirement: The greeting names the practice.
        check: {type: regex, path: "*.mp3", pattern: '(?i)green ?park'}
      - id: days
        requirement: The greeting gives the opening days.
        path: "*.mp3"
        fact: We are open from Tuesday to Saturday.
      - id: emergency
        requirement: The greeting says which key to press in an emergency.
        weight: 2
        check: {type: regex, path: "*.mp3", pattern: '(?i)\b(press|dial|key) (2|two|to)\b'}
      - id: invitation
        requirement: The greeting politely invites the caller to leave a message.
        path: "*.mp3"
