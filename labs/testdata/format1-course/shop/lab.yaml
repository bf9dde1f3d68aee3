format: 1
id: shop
title: Definitions, shared rules and lock behaviour
backends: [local, pg, s3]
rules: ../rules.yaml

define:
  - &plan {in: A, run: terraform plan}
  - &planned {label: A plan has run, ran: {command: plan, exit: 0}}

scenes:
  - id: shared
    never:
      - keep-state
      - {use: keep-lock, why: Alice's apply was alive.}
    steps:
      - {id: plan, checks: [*planned], solution: [*plan]}
      - id: orphan
        when: {lock: [outlives_holder, never_expires]}
        checks: [{label: The lock is an orphan, lock: {status: orphan}}]
