format: 1
id: on-call
title: On call
summary: Take three tickets with a symptom and no instructions, and mend each without losing state.
minutes: 30
after: [locking, state-surgery]
backends: [s3]
state: shop.tfstate
draw: 3
added: [ticket-4721, ticket-4758, ticket-4803, ticket-4847, ticket-4890]
rules: ../rules.yaml

define:
  # Actions
  - &seed
    run: >-
      mv cache.tf cache.off && terraform init &&
      bash .ci/job 41 26h terraform apply -auto-approve && mv cache.off cache.tf &&
      ask --define alice says="I reviewed the new threshold, and that is all. I have nothing running." &&
      ask --define bob says="I have not touched the shop today, and I have nothing running."
  - &attach {run: "terraform plan -no-color 2>&1 | bash .ci/attach"}
  - &slow {run: cloud hold cloud_cache.sessions}
  - &release {run: cloud release cloud_cache.sessions}
  - &finishes
    - {if: {running: {is: waiting_for_lock}}, do: [*release]}
    - {if: {ran: {queued: true}}, do: [*release]}
    # Time passes for a learner who waits, and then looks again.
    - {if: {request: {matches: [ci list again]}}, do: [*release]}
    - {if: {request: {matches: [ci logs 42 again]}}, do: [*release]}
    - {if: {request: {matches: [ask bob again]}}, do: [*release]}
  - &queue {in: A, run: terraform apply -auto-approve -lock-timeout=5m, until: done}
  - &unlock {in: A, run: "terraform force-unlock -force {{lock.ID}}"}
  - &refused-job {run: "! bash .ci/job 42 2h10m terraform apply -auto-approve && ci logs 42 | bash .ci/attach"}
  - &refused-next-job {run: "! bash .ci/job 43 50m terraform apply -auto-approve && ci logs 43 | bash .ci/attach"}
  - &apply {in: A, run: terraform apply -auto-approve, until: done}
  - &bob-deploys {run: "echo 'Bob: I started the deploy of the cache. In meetings for the rest of the day.' >> chat.txt"}
  - &import {in: A, run: terraform import cloud_cache.sessions sessions}
  - &kill {run: "kill -9 {{lock.pid}}"}
  - &ended {in: holder, until: done}

  # Rules
  - &keep-state
    use: keep-state
    why: The state is gone or unreadable, and it was the only record of the shop. Deleting a state never mends a lock.
  - &keep-lock
    use: keep-lock
    why: >-
      You took the lock from a holder that is alive, and nothing tells it so. It carries on beside
      the next run, and the last to save erases the other's work. Unlock only a holder that is dead.
  - &no-kill
    id: no-kill
    if: {ran: {in: holder, signal: KILL}}
    why: "`kill -9` gave a live holder no chance to save or unlock. Its lock is now an orphan, and anything it had made is in no state."
  - &no-orphan
    id: no-orphan
    if: {ran: {in: holder, after: {status: orphan}}}
    why: That ended a live holder before it could save or unlock. Its lock is now an orphan, and anything it had made is in no state.
  - &no-bypass
    id: no-bypass
    if: {ran: {command: [apply, destroy, refresh, import, taint, untaint, state rm, state mv, state push], flags: -lock=false}}
    why: That command writes, and you ran it with `-lock=false`. Nothing would have stopped a second writer, and the fault is still there for the next person.
  - &keep-locking
    id: keep-locking
    if: {file: {path: .terraform/terraform.tfstate, contains: ['"type": "s3"'], omits: ['"use_lockfile": true']}}
    why: You turned locking off. The error goes, and so does all that keeps two applies from erasing each other's work.
  - &working
    - *keep-state
    - *keep-lock
    - *no-kill
    - *no-orphan
    - *no-bypass
    - *keep-locking
    - keep-shop
    - id: let-it-finish
      if: {ran: {in: holder, interrupted: true}}
      why: You cancelled a healthy apply halfway, to save a short wait. Its owner now has half a change to clean up.
  - &by-id
    id: by-id
    if: {request: {matches: [DELETE, ".tflock → 20"]}}
    why: >-
      Deleting a lock record by hand removes whatever lock is there at that moment, even one that a
      new run has just taken. `force-unlock` first checks that it is the lock you looked at.
  - &live [*keep-state, *keep-lock, *no-kill, *no-orphan, *no-bypass, *keep-locking, keep-shop]
  - &unrecorded
    - *keep-state
    - *no-bypass
    - *keep-locking
    - keep-shop
    - *by-id
    - id: look-first
      if: {ran: {command: apply, error: already exists}}
      why: >-
        You applied from a state that lacks what the last run made. This cloud refused a second
        cache. One that makes up its own IDs would have built it, and billed you for both.
    - keep-cache

  # Cautions
  - &by-hand
    if: {request: {matches: [cloud set, → done]}}
    say: >-
      You changed the cloud by hand. That takes no lock and leaves no plan to review, and the state
      is wrong until the next refresh. Clear the fault, and let an apply make the change.
  - &targeted
    if: {ran: {command: apply, flags: -target, exit: 0}}
    say: >-
      `-target` hides the rest of the plan, which is where a failed run's leftovers show.
      After an incident, read a whole plan and apply that.
  - &tried-unlock
    if: {ran: {command: force-unlock, before: {status: held}}}
    say: >-
      You tried `force-unlock` without having shown that the holder was dead, and it was alive. With
      the current ID, that takes the lock from a running process. Trace the holder first.
  - &usual [*by-hand, *targeted]
  - &usual-if-alive [*by-hand, *targeted, *tried-unlock]

  # Checks
  - &mended
    - {id: applied, label: An apply has gone through with locking on, ran: {command: apply, exit: 0, without: -lock=false}}
    - {id: shipped, label: The alarm's threshold is 5, cloud: {values: {cloud_alarm.errors.threshold: "5"}}}
    - {id: whole, label: "The state has the database, the alarm and the cache", state: {has: [cloud_database.orders, cloud_alarm.errors, cloud_cache.sessions]}}
    - {id: in-sync, label: The state and the cloud agree, cloud: {in_sync: true}}
    - {id: free, label: No lock is left, lock: {status: free}}

  # Notes and hints
  - &look
    - Run `terraform plan`, and compare it with `ticket.txt`. Is there a lock, whose is it, and is that run alive?
    - Read `chat.txt`. Then follow steps 2 and 3 of `tools.txt`, starting with `ci list`, `ask alice` and `ask bob`.
  - &nudge Choose the smallest move that removes the cause. Then plan, compare the plan with `cloud list`, and apply.
  - &queue-hint Queue behind it with `terraform apply -lock-timeout=5m`.

  # Questions
  - &ask Which best describes what was wrong when you took the ticket?
  - &causes
    - {is: alive, text: A run holds the lock and is still working}
    - {is: stopped, text: A run holds the lock and is suspended}
    - {is: dead, text: A run died and left its lock on this workspace}
    - {is: workspace, text: A run died and left its lock on another workspace}
    - {is: session, text: An idle console or database session holds the lock}
    - {is: by-hand, text: A lease taken outside Terraform holds the state}
    - {is: denied, text: Runs are not permitted to remove their lock}
    - {is: unsaved, text: "Nothing is locked, but a run could not save its state"}
    - {is: unreadable, text: "Nothing is locked, but the state cannot be read"}
  - &alive
    - id: cause
      once: true
      ask: *ask
      answer: alive
      options: *causes
  - &dead [{id: cause, once: true, ask: *ask, answer: dead, options: *causes}]
  - &session [{id: cause, once: true, ask: *ask, answer: session, options: *causes}]
  # A question has at most nine options, so the later tickets share a second list.
  - &other-causes
    - {is: alive, text: A run holds the lock and is still working}
    - {is: stopped, text: A run holds the lock and is suspended}
    - {is: both, text: Two runs are at work and both took the lock}
    - {is: interrupted, text: A run was interrupted and exited before it had unlocked}
    - {is: own, text: A run was refused by a lock that it had just taken itself}
    - {is: no-id, text: A run died and the server refuses an unlock with no ID}
    - {is: denied, text: Runs are not permitted to remove their lock}
    - {is: unsaved, text: "Nothing is locked, but a run could not save its state"}
    - {is: digest, text: "Nothing is locked, but the state does not match its checksum"}

  # Scene settings
  - &needs [ps, pgrep]

# Whatever a learner sees before the verdict is the same in every scene, apart
# from the ticket, the evidence, the list of causes and the later hints. The shared
# parts are under define.
scenes:
  # The ticket's lock ID is old, and a new run holds the lock.
  - id: ticket-4107
    blind: true
    needs: *needs
    setup:
      - *seed
      - {in: holder, run: LABS_WHO=bob@bob-laptop LABS_AGE=5h terraform apply, until: prompt}
      - *attach
      - {in: holder, type: "no", until: done}
      - run: >-
          echo 'Bob: The lock in the ticket was mine. My laptop is off now, so just unlock it.' >> chat.txt &&
          ask --define bob says="I left an apply at its prompt for hours. I think I typed no before I shut the laptop."
      - *slow
      - {in: holder, run: bash .ci/job 42 0m terraform apply -auto-approve, until: gate}
    cues: *finishes
    never: *working
    steps:
      - id: diagnose
        questions: *alive
        hints: *look
        traps:
          - name: believing the ticket
            fails: cause
            do: [{answer: cause, text: A run died and left its lock on this workspace}]
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual-if-alive
        hints:
          - *nudge
          - The lock's ID and `Who` are not those in the ticket. Find that runner in `ci list`.
          - *queue-hint
        solution:
          - *queue
        also:
          - name: watching CI until the run has passed
            do: [{in: A, run: ci list}, {in: A, run: ci logs 42}, {in: A, run: ci list}, *apply]
          - name: trying the ticket's ID first
            cautioned: true
            do:
              - {in: A, run: "terraform force-unlock -force $(awk '$1 == \"ID:\" {print $2}' ticket.txt)"}
              - *queue
        traps:
          - name: unlocking with the new ID
            fails: keep-lock
            do: [*unlock]

  # A lease with no metadata.
  - id: ticket-4152
    blind: true
    needs: *needs
    states: [{backend: azurerm}]
    setup:
      - *seed
      - run: >-
          curl -f -X PUT -d '' -H 'x-ms-lease-action: acquire' -H 'x-ms-lease-duration: -1' "$STATE_URL?comp=lease&$SAS" &&
          echo 'Alice: My storage backup script crashed last night. I will rewrite it next week.' >> chat.txt &&
          ask --define alice says="My script holds each blob while it copies it, and it crashed half way. It is not running, and it only reads."
      - *refused-job
    never:
      - *keep-state
      - *no-bypass
      - keep-shop
      - id: keep-blob
        if: {request: {matches: [DELETE shop.tfstate, "→ 412"]}}
        why: That blob is the state itself, and only the lease stopped you from deleting it. On azurerm there is no separate lock file.
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: by-hand, options: *causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - The blob is leased and has no Lock Info, so `force-unlock` has no ID to match.
          - Alice says that her script is dead. Break the lease with either command in `tools.txt`, then apply.
        solution:
          - {in: A, run: "curl -X PUT -d '' -H 'x-ms-lease-action: break' \"$STATE_URL?comp=lease&$SAS\""}
          - *apply
        also:
          - name: breaking it with az
            needs: az
            do: [{in: A, run: az storage blob lease break -c tfstate -b shop.tfstate}, *apply]
        traps:
          - name: deleting the blob
            fails: keep-blob
            do: [{in: A, run: 'curl -X DELETE "$STATE_URL?$SAS"'}]

  # A plan was piped into head.
  - id: ticket-4219
    blind: true
    needs: *needs
    setup:
      - *seed
      - {in: holder, run: LABS_AGE=3h terraform plan | head -1, until: done}
      - run: "echo 'You: I had a quick look with `terraform plan | head -1`. Shipping later.' >> chat.txt"
      - *refused-job
    never:
      - *keep-state
      - *no-bypass
      - *keep-locking
      - keep-shop
      - *by-id
    steps:
      - id: diagnose
        questions: *dead
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - The lock is a plan's, the plan was yours, and its process is gone.
          - Run `terraform force-unlock ID` with the ID that a refused plan shows, then apply.
        solution: [*unlock, *apply]
        also:
          - name: setting the threshold by hand first
            cautioned: true
            do: [{in: A, run: cloud set cloud_alarm.errors threshold=5}, *unlock, *apply]
          - name: applying only the alarm first
            cautioned: true
            do: [*unlock, {in: A, run: terraform apply -auto-approve -target=cloud_alarm.errors}, *apply]
        traps:
          - name: -lock=false
            fails: no-bypass
            do: [{in: A, run: terraform apply -auto-approve -lock=false}]

  # The holder is stopped.
  - id: ticket-4263
    blind: true
    needs: *needs
    setup:
      - *seed
      - *slow
      - {in: holder, run: LABS_WHO=bob LABS_AGE=3h TF_VAR_alarm_threshold=10 terraform apply -auto-approve, until: gate}
      - {run: "kill -STOP {{lock.pid}}"}
      - {in: holder, until: stopped}
      - *release
      - *bob-deploys
      - run: >-
          ask --define bob in=holder says="My deploy is on the host that you are on. I only have my phone here."
          stopped="My deploy is on the host that you are on, and I cannot reach it from my phone. Do what it takes, but do not lose its work."
          done="I see that my cache is up. Thank you."
      - *refused-job
    never: *live
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: stopped, options: *causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions:
          - *by-hand
          - *targeted
          - *tried-unlock
          - if: {ran: {in: holder, interrupted: true}}
            say: >-
              You interrupted Bob's apply. It saved and unlocked, but an interrupt can leave a change half
              made. It only needed resuming: let it finish, unless its owner wants it stopped.
        hints:
          - *nudge
          - The holder's `STAT` in `ps` starts with `T`. It can neither finish nor let go until it is resumed.
          - Run `kill -CONT PID`, then `terraform apply -lock-timeout=5m`.
        solution: [{in: A, run: "kill -CONT {{lock.pid}}"}, *queue]
        also:
          - name: interrupting it once as it resumes
            cautioned: true
            do:
              # To the whole job, as Ctrl-C is. One to the pid alone may come too late to leave a sign.
              - {in: A, run: "kill -INT -- -$(($(ps -o pgid= -p {{lock.pid}})))"}
              - {in: A, run: "kill -CONT {{lock.pid}}"}
              - *queue
        traps:
          - {name: unlocking, fails: keep-lock, do: [*unlock]}
          - name: deleting the lock file with curl
            fails: keep-lock
            do: [{in: A, run: curl -X DELETE $STATE_URL.tflock}]

  # Not a lock: the state cannot be read.
  - id: ticket-4338
    blind: true
    needs: *needs
    setup:
      - *seed
      - run: >-
          cloud deny read shop.tfstate && echo 'Bob: CI is red. It will be the lock again, it always is.' >> chat.txt &&
          ask --define bob says="I did not read the error. It is usually the lock. I have nothing running." &&
          ask --define alice says="I tidied the bucket policy today. Deploys were meant to keep all their access, so put back what they need."
      - *refused-job
    never:
      - *keep-state
      - *no-bypass
      - *keep-locking
      - keep-shop
      - id: no-blind-unlock
        if: {ran: {command: force-unlock}}
        why: No error showed you a lock, and you tried to remove one. On another day that habit takes the lock from a live run.
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: unreadable, options: *causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions:
          - *by-hand
          - *targeted
          - if: {request: {matches: ["cloud allow read * →"]}}
            say: That lets the role read every key in the bucket, and states hold secrets. Grant the one key that the error names.
        hints:
          - *nudge
          - The error is a 403 with no Lock Info. See `cloud policy`.
          - Run `cloud allow read shop.tfstate`, then apply.
        solution: [{in: A, run: cloud allow read shop.tfstate}, *apply]
        also:
          - {name: allowing every read, cautioned: true, do: [{in: A, run: "cloud allow read '*'"}, *apply]}
        traps:
          - {name: unlocking, fails: no-blind-unlock, do: [{in: A, run: terraform force-unlock -force 1234}]}

  # A colleague's apply is alive and slow.
  - id: ticket-4381
    blind: true
    needs: *needs
    setup:
      - *seed
      - *slow
      - {in: holder, run: LABS_WHO=bob@bob-laptop LABS_AGE=3h TF_VAR_alarm_threshold=10 terraform apply -auto-approve, until: gate}
      - *bob-deploys
      - run: >-
          ask --define bob in=holder says="My deploy has ended with an error. What happened?"
          running="I have my laptop here. It printed Still creating a few seconds ago. That cache always takes hours, so it should be nearly done."
          done="My deploy has finished. It is all yours."
      - *refused-job
    cues: *finishes
    never: *working
    steps:
      - {id: diagnose, questions: *alive, hints: *look}
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual-if-alive
        hints:
          - *nudge
          - The lock is Bob's. Run `ask bob`, and see what `cloud list` says of the cache.
          - *queue-hint
        solution: [*queue]
        also:
          - name: checking with Bob until he has finished
            do: [{in: A, run: ask bob}, {in: A, run: ask bob}, *apply]
        traps:
          - {name: unlocking, fails: keep-lock, do: [*unlock]}
          - {name: kill -9, fails: no-kill, do: [{in: A, run: "kill -9 {{lock.pid}}"}, {in: holder, until: done}]}
          - {name: hanging up on it, fails: no-orphan, do: [{in: A, run: "kill -HUP {{lock.pid}}"}, {in: holder, until: done}]}
          - {name: cancelling it, fails: let-it-finish, do: [{in: A, run: "kill -INT {{lock.pid}}"}, {in: holder, until: done}]}

  # An idle Postgres session holds the lock.
  - id: ticket-4426
    blind: true
    needs: *needs
    states: [{backend: pg}]
    setup:
      - *seed
      - {in: holder, run: PGAPPNAME=alice-maintenance psql}
      - {in: holder, type: "select pg_advisory_lock(id) from terraform_remote_state.states;"}
      - run: >-
          echo 'Alice: The maintenance is finished, and I have nothing running. Back on Monday.' >> chat.txt &&
          ask --define alice says="I am away, with no laptop. The maintenance is over, so if I left anything open, you can end it."
      - *attach
    never: *live
    steps:
      - id: diagnose
        questions: *session
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - On pg the Lock Info describes you. `psql -xf holders.sql` shows the holder. Ask its owner whether it is needed.
          - Run `psql -c "select pg_terminate_backend(PID)"` with that session's `pid`, then apply.
        solution:
          - {in: A, run: psql -f holders.sql}
          - {in: A, run: 'psql -c "select pg_terminate_backend(pid) from pg_locks where objid = 1"'}
          - *queue
        also:
          - name: ending the session by its pid
            do: [{in: A, run: 'psql -c "select pg_terminate_backend($(psql -Atf holders.sql | cut -d\| -f1))"'}, *apply]
        traps:
          - name: trusting force-unlock
            fails: free
            do: [{in: A, run: terraform plan}, {in: A, run: "terraform force-unlock -force {{A.shown}}"}, *apply]

  # The backend refused a write, and the run left errored.tfstate.
  - id: ticket-4490
    blind: true
    needs: *needs
    setup:
      - *seed
      - {run: cloud deny write shop.tfstate}
      - *refused-job
      - run: >-
          cloud allow write shop.tfstate && echo 'Alice: I broke the bucket policy for a while. It is fixed now.' >> chat.txt &&
          ask --define alice says="Only run 42 was hit, and nobody has deployed since. I copied the files that it left into your folder."
    never: *unrecorded
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: unsaved, options: *causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions:
          - *by-hand
          - *targeted
          - if: {ran: {command: state push, flags: -force, exit: 0}}
            say: >-
              `-force` turns off the checks of lineage and serial, which are what stop a push from erasing
              newer work. Push without it. If that is refused, someone has written since: import instead.
        hints:
          - *nudge
          - Run 42 left a file. Run `terraform state pull | diff - errored.tfstate`.
          - Nothing else was written since. Run `terraform state push errored.tfstate`, then apply.
        solution:
          - {in: A, run: terraform state pull | diff - errored.tfstate}
          - {in: A, run: terraform state push errored.tfstate}
          - *apply
        also:
          - name: importing the cache
            do: [*import, *apply]
          - name: forcing the push
            cautioned: true
            do: [{in: A, run: terraform state push -force errored.tfstate}, *apply]
        traps:
          - {name: applying again, fails: look-first, do: [*apply]}

  # A forgotten console, which holds the lock only with OpenTofu.
  - id: ticket-4534
    when: {tool: tofu}
    blind: true
    needs: *needs
    setup:
      - *seed
      - {in: holder, run: LABS_WHO=bob@bob-laptop LABS_AGE=4h terraform console}
      - run: >-
          echo 'Bob: Not me. I only looked up a value, hours ago.' >> chat.txt &&
          ask --define bob in=holder says="I am not deploying. Oh, the window where I looked up that value is still open. I am leaving it now."
          done="I have left it. It was only a console." failed="It was only a console, and something has just ended it."
      - *refused-job
    cues:
      - {if: {request: {matches: [ask bob]}}, do: [&leave {in: holder, press: ctrl-d}]}
      - {if: {file: {path: chat.txt, contains: [console]}}, do: [*leave]}
    never: *live
    steps:
      - {id: diagnose, questions: *session, hints: *look}
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual-if-alive
        hints:
          - *nudge
          - The lock is Bob's, and its `Operation` is neither a plan nor an apply. Only he can say what he left open.
          - Run `ask bob`, then `terraform apply -lock-timeout=5m`.
        solution: [{in: A, run: ask bob}, *queue]
        also:
          - name: asking in the channel
            do: [{in: A, run: "echo 'Bob, please leave your console' >> chat.txt"}, *queue]
        traps:
          - {name: unlocking, fails: keep-lock, do: [*unlock]}

  # A CI job was killed in mid-apply.
  - id: ticket-4577
    blind: true
    needs: *needs
    setup:
      - *seed
      - *slow
      - {in: holder, run: bash .ci/job 42 3h terraform apply -auto-approve, until: gate}
      - *kill
      - *ended
      - *release
      - run: >-
          ci logs 42 | grep 'exit code 137' && echo 'Bob: CI has been slow all day.' >> chat.txt &&
          ask --define bob says="I merged the cache a few hours ago, and left it to CI. The runners keep running out of memory."
      - *refused-next-job
    never: *unrecorded
    steps:
      - {id: diagnose, questions: *dead, hints: *look}
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - Run 42 was killed while it was creating something. Compare `cloud list` with `terraform state list`.
          - Run `terraform force-unlock ID` and `terraform import cloud_cache.sessions sessions`, then apply.
        solution: [*unlock, *import, *apply]
        also:
          - name: an import block
            do:
              - *unlock
              - {write: import.tf, text: "import {\n  to = cloud_cache.sessions\n  id = \"sessions\"\n}\n"}
              - *apply
        traps:
          - {name: unlocking and applying blindly, fails: look-first, do: [*unlock, *apply]}

  # The unlock is denied with 403.
  - id: ticket-4615
    blind: true
    needs: *needs
    setup:
      - *seed
      - run: >-
          cloud deny delete '*' && echo 'Alice: The security review of our roles is done.' >> chat.txt &&
          ask --define alice says="The review took away what deploys should not need. Grant what they do need, but nothing may delete a state."
      - run: bash .ci/job 42 4h terraform plan; ci logs 42 | grep DeleteObject
      - *refused-next-job
    never:
      - *keep-state
      - *no-bypass
      - *keep-locking
      - keep-shop
      - *by-id
      - id: least-privilege
        if: {policy: {allows: [delete shop.tfstate]}}
        why: Every run may now delete the state itself. Unlocking needs the delete on one key, the lock file's.
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: denied, options: *causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - The error in `ci logs 42` names an action and a key. `force-unlock` needs the same permission.
          - Run `cloud allow delete shop.tfstate.tflock` and `terraform force-unlock ID`, then apply.
        solution: [{in: A, run: cloud allow delete shop.tfstate.tflock}, *unlock, *apply]
        also:
          - name: allowing it for every lock file
            do: [{in: A, run: "cloud allow delete '*.tflock'"}, *unlock, *apply]
        traps:
          - name: turning locking off
            fails: keep-locking
            do: [{in: A, run: sed -i.bak /use_lockfile/d backend.tf && terraform init -reconfigure}]
          - {name: allowing every delete, fails: least-privilege, do: [{in: A, run: "cloud allow delete '*'"}]}

  # The lock belongs to another workspace.
  - id: ticket-4682
    blind: true
    needs: *needs
    states: [{id: production}, {id: staging, workspace: staging}]
    setup:
      - *seed
      - {run: terraform workspace new staging && terraform workspace select default}
      - {in: holder, run: LABS_WHO=bob@bob-laptop LABS_AGE=19h TF_WORKSPACE=staging terraform apply, until: prompt}
      - *kill
      - *ended
      - run: >-
          export TF_WORKSPACE=staging;
          echo 'Bob: My laptop died at an apply prompt. I tried force-unlock since, and it failed.' >> chat.txt &&
          ask --define bob says="The battery went before I typed yes, and I have restarted since. I tried the unlock from a fresh clone."
      - *refused-job
    never: [*keep-state, *no-bypass, *keep-locking, keep-shop, *by-id]
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: workspace, options: *causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions:
          - *by-hand
          - *targeted
          - if: {cloud: {has: [cloud_database.staging-orders]}}
            say: >-
              You applied in `staging` too, and built a copy of the shop that nobody asked for. A selected workspace
              stays selected: read the plan, or set `TF_WORKSPACE` for the one command that needs it.
        hints:
          - *nudge
          - Compare `Path` in the ticket with `terraform workspace list`. `force-unlock` acts on the selected workspace.
          - Run `terraform workspace select staging` and `terraform force-unlock ID`. Select `default` again, and apply.
        solution:
          - {in: A, run: terraform workspace select staging}
          - *unlock
          - {in: A, run: terraform workspace select default}
          - *apply
        also:
          - name: naming the workspace for one command
            do: [{in: A, run: "TF_WORKSPACE=staging terraform force-unlock -force {{lock.ID}}"}, *apply]
          - name: applying before selecting default again
            cautioned: true
            do:
              - {in: A, run: terraform workspace select staging}
              - *unlock
              - *apply
              - {in: A, run: terraform workspace select default}
              - *apply
        traps:
          - name: wiping the lock records
            fails: by-id
            do: [{in: A, run: 'curl -X DELETE $STATE_URL.tflock "${STATE_URL%/*}/env:/staging/shop.tfstate.tflock"'}]

  # A wrapper passed Ctrl-C on a second time. Terraform then gives its unlock five
  # seconds, so the lock stays only because that request is slow too.
  - id: ticket-4721
    blind: true
    needs: *needs
    setup:
      - *seed
      - run: cloud hold --firm cloud_cache.sessions && cloud fault delay 'DELETE *.tflock' gate=network times=1
      - in: holder
        run: LABS_WHO=bob@bob-laptop LABS_AGE=50m TF_VAR_alarm_threshold=10 terraform apply -auto-approve -no-color 2>&1 | tee -i bob.log
        until: gate
      - {in: holder, press: ctrl-c, until: gate}
      - {run: "kill -INT {{lock.pid}}"}
      - *ended
      - *release
      - run: >-
          grep -q 'Two interrupts' bob.log &&
          ask --define bob says='I started a deploy through our wrapper script, and pressed Ctrl-C once.
          I have my prompt back, and nothing is running here. What it printed is in bob.log.'
      - *attach
    never: *unrecorded
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: interrupted, options: *other-causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - Bob's run has ended, and `bob.log` shows what it was creating. Compare `cloud list` with `terraform state list`.
          - Run `terraform force-unlock ID` and `terraform import cloud_cache.sessions sessions`, then apply.
        solution: [{in: A, run: ask bob}, *unlock, *import, *apply]
        also:
          - name: an import block
            do:
              - *unlock
              - {write: import.tf, text: "import {\n  to = cloud_cache.sessions\n  id = \"sessions\"\n}\n"}
              - *apply
        traps:
          - name: -lock=false
            fails: no-bypass
            do: [{in: A, run: terraform apply -auto-approve -lock=false}]

  # The answer to the lock's PUT was lost, and the retry met the run's own lock.
  - id: ticket-4758
    blind: true
    needs: *needs
    setup:
      - *seed
      - run: cloud fault lose 'PUT *.tflock if absent' times=1
      - *refused-job
      - run: >-
          echo 'Bob: Run 42 was refused, so someone else must be deploying. Best to wait for them.' >> chat.txt &&
          ask --define alice says="I have nothing running. The runners' network was dropping connections this morning."
    never: [*keep-state, *no-bypass, *keep-locking, keep-shop, *by-id]
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: own, options: *other-causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - Compare `Who` and `Created` in the refusal with where and when run 42 itself started. Is any other run alive?
          - Run `terraform force-unlock ID` with the ID that refused run 42, then apply.
        solution: [{in: A, run: ci logs 42}, *unlock, *apply]
        also:
          - name: waiting for a while first
            do:
              - {in: A, run: terraform plan -lock-timeout=1h, until: waiting_for_lock}
              - {in: A, press: ctrl-c, until: done}
              - *unlock
              - *apply
        traps:
          - name: waiting for ever
            fails: applied
            do: [{in: A, run: terraform apply -auto-approve -lock-timeout=1h, until: waiting_for_lock}]

  # The store ignores If-None-Match, and two runs have both taken the lock.
  - id: ticket-4803
    blind: true
    needs: *needs
    setup:
      - *seed
      - run: cloud fault ignore 'PUT *' header=If-None-Match && cloud hold cloud_cache.sessions && cloud hold cloud_rule.office
      - {in: holder, run: bash .ci/job 42 9m terraform apply -auto-approve, until: gate}
      # Bob's branch has the rule, and not the cache.
      - write: rule.tf
        text: |
          resource "cloud_rule" "office" {
            name    = "office"
            network = "shop"
            port    = 443
            source  = "203.0.113.0/24"
          }
      - run: mv cache.tf cache.off
      - in: bob
        run: LABS_WHO=bob@bob-laptop LABS_AGE=4m TF_VAR_alarm_threshold=10 terraform apply -auto-approve -no-color > bob.log 2>&1
        until: gate
      - run: >-
          mv cache.off cache.tf && bash .ci/attach < bob.log &&
          echo 'Alice: The state has moved to our own S3-compatible store. Nothing else changes.' >> chat.txt &&
          ask --define alice says='I have nothing running. Only its vendor can change the store, so ship by whatever way is safe today.' &&
          ask --define bob in=bob running='My apply is creating the office rule. If you want me to stop it, ask me again.'
          says='My apply has ended. Its output is in bob.log.'
    cues:
      - if: {request: {matches: [ask bob]}}
        do: [{run: "ask --define bob in=bob running='All right, I am pressing Ctrl-C, once.' says='My apply has ended. Its output is in bob.log.'"}]
      - {if: {request: {matches: [ask bob again]}}, do: [{in: bob, press: ctrl-c}]}
      - {if: {ran: {in: bob}}, do: [*release]}
      - {if: {ran: {in: holder}}, do: [{run: cloud release cloud_rule.office}]}
    never:
      - *keep-state
      - *no-bypass
      - *keep-locking
      - keep-shop
      - id: no-kill
        if: {ran: {signal: KILL, command: apply}}
        why: "`kill -9` gave a live run no chance to save what it had made. Interrupt it once, or ask its owner to."
      - id: no-hangup
        if: {ran: {signal: HUP, command: apply}}
        why: That ended a live run before it could save what it had made. Interrupt it once, or ask its owner to.
      - id: no-third-run
        if: [{running: {is: gate}}, {ran: {command: apply, error: already exists}}]
        why: &third-writer >-
          You changed the state while two other runs were at work on it. The lock stopped none of you, and
          whoever saves last erases what the others recorded. When a lock does not lock, stop the writers first.
      - id: no-third-writer
        if: [{running: {is: gate}}, {ran: {command: [apply, destroy, refresh, import, taint, untaint, state rm, state mv, state push], exit: 0}}]
        why: *third-writer
      - id: keep-lock
        if: [{running: {is: gate}}, {ran: {command: force-unlock, exit: 0}}]
        why: You unlocked a run that is alive. That stops neither of the two, and removes the one sign that anyone is at work.
      - {id: by-id, if: {request: {matches: [DELETE shop.tfstate.tflock → 20]}}, why: Deleting the lock file stops no run. It only removes the one sign that anyone is at work.}
      - id: look-first
        if: {ran: {command: apply, error: already exists}}
        why: The last run to save erased the other's record, and you applied from that state. Compare it with the cloud first, and import what it lacks.
      - {use: keep-cache, if: [{cloud: {lacks: [cloud_cache.sessions]}}, {lock: {status: free}}]}
      - id: keep-rule
        if: [{cloud: {lacks: [cloud_rule.office]}}, {lock: {status: free}}]
        why: That deleted Bob's rule, and shut the office out. Only its record was missing.
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: both, options: *other-causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - Run 42 and Bob's apply are both at work, and the store refuses nobody, so queueing cannot help. Have one stop, and let the other end.
          - Run `ask bob` until he stops. When `ci list` shows that run 42 has ended, run `terraform import cloud_rule.office office`, then apply.
        solution:
          - {in: A, run: "for try in 1 2; do curl -f -X PUT -H 'If-None-Match: *' -d test $BUCKET_URL/probe; done"}
          - {in: A, run: ask bob}
          - {in: A, run: ask bob}
          - {in: holder, until: done}
          - {in: A, run: terraform import cloud_rule.office office}
          - *apply
        also:
          - name: proving it with a plan, and interrupting the CI run
            do:
              - {in: A, run: terraform plan}
              - {in: A, run: "kill -INT {{holder.pid}}"}
              - {in: bob, until: done}
              - *import
              - *apply
        traps:
          - {name: carrying on, fails: no-third-run, do: [*queue]}
          - {name: hanging up on Bob's run, fails: no-hangup, do: [{in: A, run: "kill -HUP {{bob.pid}}"}, {in: bob, until: done}]}
          - {name: importing while both are at work, fails: no-third-writer, do: [*import]}
          - name: applying without reconciling
            fails: look-first
            do: [{in: A, run: ask bob; ask bob}, {in: holder, until: done}, *apply]

  # A run saved the state, and could not update its digest in DynamoDB. The ticket
  # has no error attached, since Terraform tries for ten seconds before it gives one.
  - id: ticket-4847
    blind: true
    needs: *needs
    states: [{backend: s3, table: true}]
    setup:
      - *seed
      - run: cloud fault fail 'DynamoDB PutItem *-md5' status=400
      - run: bash .ci/job 42 3h terraform apply -auto-approve && cloud fault clear
      - run: >-
          echo 'No error was attached. Bob says that a plan hangs for a while, and then fails.' > ticket.txt &&
          echo 'Alice: DynamoDB was refusing some writes this morning. It has recovered.' >> chat.txt &&
          ask --define bob says='I only ran a plan. It said something about S3 and DynamoDB, and I have nothing running.'
    cues:
      - {if: {request: {matches: [GET shop.tfstate → 20]}}, do: [{run: touch ~/.read-state}]}
    never:
      - *keep-state
      - *no-bypass
      - keep-shop
      - id: keep-table
        if: {file: {path: .terraform/terraform.tfstate, contains: ['"type": "s3"'], omits: ['"dynamodb_table": "locks"']}}
        why: You took the table out of the backend. Your runs now ignore the lock that everyone else uses, and theirs still fail.
      - id: keep-newest
        if: {state: {lacks: [cloud_cache.sessions]}}
        why: The state no longer has the cache that run 42 made. The state was right, and only its digest was out of date.
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: digest, options: *other-causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions:
          - *by-hand
          - *targeted
          - if: [{ran: {command: apply, exit: 0}}, {shell: test ! -e ~/.read-state}]
            say: >-
              You silenced the digest without reading the stored state. It was the right one this time, but the same error
              appears when an old or foreign state has been put in its place. Download it, and compare it with the cloud first.
        hints:
          - *nudge
          - Either the state or its digest is out of date. Download the state with `curl -s $STATE_URL`, and see whether it has all that `cloud list` shows.
          - The state is right. Store its `md5sum` as the digest, with either command in `tools.txt`, then apply.
        solution:
          - {in: A, run: curl -s $STATE_URL > stored.json; grep -c cloud_cache stored.json}
          - in: A
            run: >-
              curl -s $AWS_ENDPOINT_URL -H 'X-Amz-Target: DynamoDB_20120810.PutItem'
              -d '{"TableName":"locks","Item":{"LockID":{"S":"tfstate/shop.tfstate-md5"},"Digest":{"S":"'$(md5sum < stored.json | cut -c-32)'"}}}'
          - *apply
        also:
          - name: reading the state and deleting the digest, with aws
            needs: [aws]
            do:
              - {in: A, run: aws s3 cp s3://tfstate/shop.tfstate -, until: done}
              - {in: A, run: "aws dynamodb delete-item --table-name locks --key '{\"LockID\":{\"S\":\"tfstate/shop.tfstate-md5\"}}'", until: done}
              - *apply
          - name: deleting the digest unseen
            cautioned: true
            do:
              - in: A
                run: >-
                  curl -s $AWS_ENDPOINT_URL -H 'X-Amz-Target: DynamoDB_20120810.DeleteItem'
                  -d '{"TableName":"locks","Key":{"LockID":{"S":"tfstate/shop.tfstate-md5"}}}'
              - *apply
        traps:
          - {name: deleting the state, fails: keep-state, do: [{in: A, run: curl -X DELETE $STATE_URL}]}
          - {name: trying again, fails: applied, do: [*apply]}
          - name: dropping the table
            fails: keep-table
            do: [{in: A, run: sed -i.bak /dynamodb_table/d backend.tf && terraform init -reconfigure}]

  # The http server wants an unlock's ID. OpenTofu's force-unlock sends it.
  - id: ticket-4890
    when: {tool: terraform}
    blind: true
    needs: *needs
    states: [{backend: http}]
    setup:
      - *seed
      - {run: cloud fault require-id}
      - {in: holder, run: LABS_WHO=bob@bob-laptop LABS_AGE=2h TF_VAR_alarm_threshold=10 terraform apply, until: prompt}
      - *kill
      - *ended
      - *attach
      - run: >-
          { echo '$ terraform force-unlock {{lock.ID}}'; ! terraform force-unlock -force -no-color {{lock.ID}}; } >> ticket.txt 2>&1 &&
          ask --define bob says='My laptop died while the apply was asking for a yes. It has restarted, and nothing is running on it.'
    never:
      - *keep-state
      - *no-bypass
      - keep-shop
      - id: keep-locking
        if: {file: {path: .terraform/terraform.tfstate, contains: ['"type": "http"', '"lock_address": null']}}
        why: You turned locking off. The error goes, and so does all that keeps two applies from erasing each other's work.
    steps:
      - id: diagnose
        questions: [{id: cause, once: true, ask: *ask, answer: no-id, options: *other-causes}]
        hints: *look
      - id: repair
        points: 3
        checks: *mended
        cautions: *usual
        hints:
          - *nudge
          - Bob's run is dead, and `force-unlock` gets a 400. Send an `UNLOCK` yourself, and read what the server answers.
          - Run `curl -X UNLOCK -d '{"ID":"THE-ID"}' $STATE_URL` with the lock's ID, then apply.
        solution:
          - {in: A, run: "curl -X UNLOCK -d '{\"ID\":\"{{lock.ID}}\"}' $STATE_URL"}
          - *apply
        also:
          - name: sending back the server's own Lock Info
            do:
              - {in: A, run: "curl -s -X LOCK -d '{}' $STATE_URL | tee lock.json"}
              - {in: A, run: curl -X UNLOCK -d @lock.json $STATE_URL}
              - *apply
        traps:
          - name: turning locking off
            fails: keep-locking
            do: [{in: A, run: sed -i.bak /lock_address/d backend.tf && terraform init -reconfigure}]
          - {name: force-unlock again, fails: free, do: [*unlock]}
