format: 1
id: words
title: Words
scenes:
  - id: first
    steps:
      - id: make
        checks: {label: It is there, missing: Nothing has been made yet., file: {path: made}}
        cautions:
          - {if: {file: {path: mess}}, say: That left a mess.}
        also:
          - {name: messily, cautioned: true, do: {in: A, run: touch mess made}}
