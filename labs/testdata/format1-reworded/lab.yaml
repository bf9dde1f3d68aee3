format: 1
id: reworded
title: Reworded
added: [later]
scenes:
  - id: first
    steps:
      - id: choose
        questions:
          - id: who
            ask: Who holds the lock?
            options:
              - {text: Nobody does, was: [Nobody, No one]}
              - {text: The terraform in B, was: terraform in B, right: true}
  - id: later
    steps:
      - id: make
        checks: {label: It is there, file: {path: made}}
