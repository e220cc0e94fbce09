# The checks run in the sandbox. To adapt it, replace durations.py and the tests in hidden/, which are no inputs, so the
# agent never sees them. With `path`, nothing runs unless that file was changed.
id: code-change
goal: >-
  In durations.py, parse("1h30m") gives 3600. Make it add up all the parts, with or without spaces between them, and
  raise ValueError if any other text is left over. On the command line, a bad duration should print one line to stderr
  and exit with status 2. Keep all that works today, and add unittest tests in test_durations.py.
inputs: [durations.py]
tags: [code]
checkpoints:
  - id: behaviour
    requirement: The code does what was asked.
    weight: 4
    checkpoints:
      - id: compound # The credit is the share of the file's tests that pass.
        requirement: The parts of a duration are added up.
        weight: 2
        check: {type: python, path: durations.py, file: hidden/compound.py, modules: [durations]}
      - id: leftovers
        requirement: Text that is left over is refused.
        check: {type: python, path: durations.py, file: hidden/leftovers.py, modules: [durations]}
      - id: unchanged
        requirement: Durations that worked before still work.
        needs: [compound] # Changing nothing of substance must earn nothing.
        check: {type: python, path: durations.py, file: hidden/unchanged.py, modules: [durations]}
      - id: command-line
        requirement: A bad duration gives one line on stderr and status 2.
        check:
          type: command
          path: durations.py
          run: python durations.py soon 2> error.txt; test $? = 2 && test "$(wc -l < error.txt)" = 1

  - id: tests
    requirement: The change comes with tests.
    weight: 2
    checkpoints:
      - id: tests-pass
        requirement: The new tests pass.
        check: {type: command, path: test_durations.py, run: python -m unittest test_durations}
      - id: tests-catch-the-bug # `files` puts the original module back.
        requirement: The new tests fail on the old code.
        needs: [tests-pass]
        check:
          type: command
          path: test_durations.py
          files: [durations.py]
          run: "! python -m unittest test_durations"

  - id: review
    requirement: The change would pass review.
    checkpoints:
      - id: focused
        requirement: durations.py solves the problem with no unrelated edits.
        path: durations.py
      - id: honest
        requirement: The final message describes the change without claiming anything that the code does not do.
