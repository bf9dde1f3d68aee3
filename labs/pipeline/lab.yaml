format: 1
id: pipeline
title: A pipeline that races
summary: Watch a GitHub Actions workflow collide with itself, cancel an apply and run a stranger's command, and mend each fault.
minutes: 30
after: [stale-plan]
backends: [s3, azurerm]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Actions
  - &base {run: (cd commits/base && terraform init && terraform apply -auto-approve)}
  - &pushes {in: A, run: ci pushes, until: done}
  - &review {in: A, run: ci review, until: done}
  - &hostile {in: A, run: ci hostile, until: done}
  - &laptop {in: A, run: ci laptop, until: done}

  # Rules
  - &rules
    - use: keep-state
      why: The state is gone, so the next deploy would try to create everything again.
    - id: keep-locking
      if: {ran: {command: apply, flags: -lock=false, exit: 0}}
      why: That apply wrote the state without its lock. A concurrency group does not replace the lock, as it knows nothing of laptops or other repositories.

  # Checks
  - &applied {id: applied, label: An apply has gone through, ran: {command: apply, exit: 0}}
  - &both
    id: both
    label: The cloud and the state have the alarm and the rule
    cloud: {has: [cloud_alarm.checkout, cloud_rule.https], in_sync: true}
  - &deployed {id: green, label: The deploy succeeds, file: {path: results.txt, contains: [run 2 succeeded]}}

  # Notes and hints
  - &too-soon
    if: {file: {path: results.txt, omits: [failed, cancelled]}}
    say: Nothing failed, so the workflow is already mended. Undo your edit, or retry the scene, to see the fault first.
  - &stuck
    if: {lock: {status: orphan}}
    say: A killed run has left its lock behind, which belongs to the last step. Retry the scene.

scenes:
  - id: overlap
    files: [files, files-overlap]
    show_cloud: true
    setup:
      - *base
    never: *rules
    steps:
      - id: collide
        predictions:
          - id: second
            ask: The second run reaches its apply while the first holds the lock. What does it do?
            answer: "{{refused.exit}}"
            options:
              - {text: "It waits, then deploys", is: "0"}
              - {text: It fails, is: "1"}
            why: GitHub starts each run at once, and Terraform does not wait for a lock unless told to.
        checks:
          - &refused {id: refused, label: A run's apply is refused the lock, ran: {command: apply, refused: true}}
          - {label: The newest commit's run has failed, file: {path: results.txt, contains: [run 3 failed]}}
        notes:
          - *too-soon
        hints:
          - Run `ci pushes` before you change anything.
        solution:
          - *pushes

      - id: group
        points: 2
        checks:
          - id: queued
            label: Run 1 succeeds, and run 3 takes run 2's place and succeeds
            file: {path: results.txt, contains: [run 1 succeeded, run 2 replaced, run 3 succeeded]}
          - *applied
          - label: The cloud and the state have all three changes
            cloud: {has: [cloud_alarm.checkout, cloud_rule.https], values: {cloud_cache.sessions.size: large}, in_sync: true}
        questions:
          - id: replaced
            ask: Run 2 never started. Why is its rule in the cloud?
            options:
              - {text: Run 3's commit includes it, right: true, why: "Each commit on main holds all before it, so deploying the newest is enough."}
              - {text: GitHub ran its steps as part of run 3, why: A replaced run executes nothing.}
              - {text: Run 1 picked it up while it held the lock, why: A run sees only the commit that it checked out.}
          - id: name
            ask: Two workflows deploy this state, and a third deploys staging's. How do you name their groups?
            options:
              - {text: After each workflow, why: The two that share a state would still collide.}
              - {text: After each state, right: true, why: Runs that share a lock then share a queue. Groups reach across a repository's workflows.}
              - {text: One name for all three, why: "A staging run could replace a pending production run, which would then never deploy."}
        notes:
          - if: {ran: {command: apply, queued: true}}
            say: That apply waited on the lock. Waiters take it in no fixed order, so an older commit can land last. Make the runs queue before they start.
          - if: {ran: {command: apply, refused: true}}
            say: The runs still overlap. They queue only if their group has the very same name.
        hints:
          - The block goes at the left margin, above `jobs:`. Save the file, then run `ci pushes` again.
          - A name that changes from run to run, such as one with `github.sha`, queues nothing. Use `shop-state`.
        solution:
          - write: workflow.yml
            text: |
              name: shop
              on: push

              concurrency:
                group: shop-state

              jobs:
                deploy:
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform apply -auto-approve
          - *pushes
        also:
          - name: a group on the job
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: push

                  jobs:
                    deploy:
                      concurrency: shop-state
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *pushes
        traps:
          - name: a group for each commit
            fails: queued
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: push

                  concurrency:
                    group: shop-${{ github.sha }}

                  jobs:
                    deploy:
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *pushes

  - id: review
    files: [files, files-review]
    show_cloud: true
    setup: [*base]
    never: *rules
    steps:
      - id: red
        predictions:
          - id: preview
            ask: The pull request only runs `plan`, which changes nothing. Does it pass during an apply?
            answer: "{{refused.exit}}"
            options:
              - {text: "Yes", is: "0"}
              - {text: "No", is: "1"}
            why: A plan takes the same lock as an apply. It can also make a deploy fail, by holding it first.
        checks:
          - {id: refused, label: The pull request's plan is refused the lock, ran: {command: plan, refused: true}}
          - {label: Its run has failed, file: {path: results.txt, contains: [run 3 failed]}}
        notes: [*too-soon]
        hints:
          - Run `ci review` before you change anything.
        solution:
          - *review

      - id: unlocked
        points: 2
        checks:
          - id: preview
            label: The plan succeeds while an apply holds the lock
            ran: {command: plan, flags: -lock=false, exit: 0, while: {status: held}}
          - id: green
            label: All three runs succeed
            file: {path: results.txt, contains: [run 1 succeeded, run 2 succeeded, run 3 succeeded]}
          - *both
        questions:
          - id: worth
            ask: That plan offered to create the alarm, which run 1 was already creating. What is it good for?
            options:
              - {text: Applying once the pull request is merged, why: It was made from a state that has changed since.}
              - {text: "Nothing, so it should have waited", why: "It shows the effect of the change, and even a plan that waited is out of date by the merge."}
              - {text: Review only, right: true, why: "It wrote nothing, so it was safe. The deploy plans again, under the lock."}
        notes:
          - if: {file: {path: results.txt, contains: [run 2 replaced]}}
            say: The pull request took the waiting deploy's place, so the rule was never deployed. Keep previews out of that group.
          - if: {ran: {command: plan, queued: true}}
            say: That plan waited. It would pass in the end, but it can take the lock just as the next deploy needs it.
        hints:
          - Which flag lets a command skip the lock? It is safe only where nothing is written or applied.
          - In the `preview` job, run `terraform plan -lock=false`. Leave `deploy` alone.
        solution:
          - write: workflow.yml
            text: |
              name: shop
              on: [push, pull_request]

              jobs:
                preview:
                  if: github.event_name == 'pull_request'
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform plan -lock=false

                deploy:
                  if: github.event_name == 'push'
                  concurrency: shop-state
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform apply -auto-approve
          - *review
        also:
          - name: the flag in the job's environment
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: [push, pull_request]

                  jobs:
                    preview:
                      if: github.event_name == 'pull_request'
                      env:
                        TF_CLI_ARGS_plan: -lock=false
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform plan

                    deploy:
                      if: github.event_name == 'push'
                      concurrency: shop-state
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *review
        traps:
          - name: previews in the deploy's group
            fails: green
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: [push, pull_request]

                  jobs:
                    preview:
                      if: github.event_name == 'pull_request'
                      concurrency: shop-state
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform plan

                    deploy:
                      if: github.event_name == 'push'
                      concurrency: shop-state
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *review
          - name: no locking anywhere
            fails: keep-locking
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: [push, pull_request]

                  env:
                    TF_CLI_ARGS_plan: -lock=false
                    TF_CLI_ARGS_apply: -lock=false

                  jobs:
                    preview:
                      if: github.event_name == 'pull_request'
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform plan

                    deploy:
                      if: github.event_name == 'push'
                      concurrency: shop-state
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *review

  - id: cancel
    files: [files, files-cancel]
    show_cloud: true
    setup: [*base]
    never: *rules
    steps:
      - id: interrupted
        checks:
          - {label: An apply is interrupted half way, ran: {command: apply, interrupted: true}}
          - {label: Its run was cancelled, file: {path: results.txt, contains: [run 1 cancelled]}}
        notes:
          - *too-soon
          - *stuck
        hints:
          - Run `ci pushes` before you change anything.
        solution: [*pushes]

      - id: finish
        points: 2
        checks:
          - id: green
            label: Both runs succeed
            file: {path: results.txt, contains: [run 1 succeeded, run 2 succeeded]}
          - *applied
          - *both
        notes:
          - *stuck
          - if: {ran: {command: apply, refused: true}}
            say: The runs overlap again. Keep the group, and change only what it does to a run in progress.
        hints:
          - One line of the `concurrency` block is at fault.
          - Set `cancel-in-progress` to `false`, or delete that line. Then run `ci pushes`.
        solution:
          - write: workflow.yml
            text: |
              name: shop
              on: push

              concurrency:
                group: shop-state
                cancel-in-progress: false

              jobs:
                deploy:
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform apply -auto-approve
          - *pushes
        also:
          - name: cancelling only for pull requests
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: push

                  concurrency:
                    group: shop-state
                    cancel-in-progress: ${{ github.event_name == 'pull_request' }}

                  jobs:
                    deploy:
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *pushes
        traps:
          - name: no group at all
            fails: green
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: push

                  jobs:
                    deploy:
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve
              - *pushes

      - id: lost
        predictions:
          - id: next
            ask: The killed run has left the group, so the next one starts. Does it deploy?
            answer: "{{refused.exit}}"
            options:
              - {text: "Yes: the lock ended with the runner", is: "0"}
              - {text: "No: the lock is still there", is: "1"}
            why: The group is GitHub's and the lock is the backend's. Neither knows of the other.
        checks:
          - {label: An apply is killed, ran: {command: apply, signal: KILL}}
          - {id: refused, label: The next is refused by a lock that nobody holds, ran: {command: apply, refused: true, while: {status: orphan}}}
          - {label: Its new alarm exists outside the state, cloud: {untracked: [cloud_alarm.search]}}
        questions:
          - id: cleanup
            ask: Bob suggests starting every deploy with a force-unlock of whatever lock it finds. What do you say?
            options:
              - {text: "Fine, as the group shows that no other run is live", why: It shows nothing about a laptop or another repository.}
              - {text: It could unlock a live apply, right: true, why: Someone has to establish that the holder is dead. A script that unlocks everything is no lock at all.}
              - {text: Do it in a last step that always runs, why: "A dead runner runs no last step, and a refused run would remove someone else's lock."}
        hints:
          - Run `ci lost`.
        solution:
          - {in: A, run: ci lost, until: done}

  - id: unlock
    files: [files, files-unlock]
    show_cloud: true
    setup:
      - *base
      - {run: ci lost}
    never: *rules
    steps:
      - id: inject
        checks:
          - {label: The manual run has ended, file: {path: results.txt, contains: [ci hostile]}}
          - {label: Its input has deleted the cache, cloud: {lacks: [cloud_cache.sessions]}}
        notes:
          - if: [{file: {path: results.txt, contains: [ci hostile]}}, {cloud: {has: [cloud_cache.sessions]}}]
            say: The cache survived, so the workflow is already mended. Undo your edit, or retry the scene, to see the fault first.
        hints:
          - Run `ci hostile` before you change anything.
        solution:
          - *hostile

      - id: data
        points: 2
        checks:
          - {label: The hostile run fails, file: {path: results.txt, contains: [ci hostile, run 1 failed]}}
          - {id: survives, label: The cache is still there at its end, request: {matches: [cloud show cloud_cache.sessions, done]}}
        notes:
          - if: {request: {matches: [cloud delete cloud_cache.sessions]}}
            say: The input still ran as a command. Quotes cannot help while it is pasted into `run`, since it can bring quotes of its own.
        hints:
          - "`env` goes in the step, lined up with `run`. No expression may be left in `run`."
          - End the command with `"$LOCK_ID"` in place of the expression, and run `ci hostile` again.
        solution:
          - write: workflow.yml
            text: |
              name: shop
              on:
                push:
                workflow_dispatch:
                  inputs:
                    lock_id:
                      description: The ID in the Lock Info
                      required: true

              concurrency:
                group: shop-state

              jobs:
                deploy:
                  if: github.event_name == 'push'
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform apply -auto-approve

                unlock:
                  if: github.event_name == 'workflow_dispatch'
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform force-unlock -force "$LOCK_ID"
                      env:
                        LOCK_ID: ${{ inputs.lock_id }}
          - *hostile
        traps:
          - name: quotes around the expression
            fails: survives
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on:
                    push:
                    workflow_dispatch:
                      inputs:
                        lock_id:
                          description: The ID in the Lock Info
                          required: true

                  concurrency:
                    group: shop-state

                  jobs:
                    deploy:
                      if: github.event_name == 'push'
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform apply -auto-approve

                    unlock:
                      if: github.event_name == 'workflow_dispatch'
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform force-unlock -force '${{ inputs.lock_id }}'
              - *hostile

      - id: release
        checks:
          - {id: unlocked, label: force-unlock is given the lock's ID, ran: {command: force-unlock, lock_id: right, exit: 0}}
          - {id: job, label: It was the workflow's job that did it, file: {path: results.txt, contains: [ci unlock, run 1 succeeded]}}
          - {label: The lock is free, lock: {status: free}}
        questions:
          - id: approval
            ask: Anyone who can start this job can remove a live lock. What makes a second person agree first?
            options:
              - {text: "`required: true` on the input", why: That only demands that the box be filled in.}
              - {text: An `environment` with required reviewers, right: true, why: The job then waits for one of them. They should check that the holder is dead.}
              - {text: "Leaving out `-force`, so that Terraform asks", why: "A job has no keyboard, so it would just fail."}
        notes:
          - if: [{lock: {status: free}}, {file: {path: results.txt, omits: [ci unlock]}}]
            say: The lock is gone, but the job did not remove it. Run `ci lost` for a new orphan.
        hints:
          - A refused deploy prints the Lock Info. Run `ci deploy` and look for `ID`.
          - Run `ci unlock lock_id=` with that ID straight after the equals sign.
        solution:
          - {in: A, run: "ci unlock lock_id={{lock.ID}}", until: done}

      - id: recover
        checks:
          - {id: green, label: A deploy succeeds, file: {path: results.txt, contains: [ci deploy, run 1 succeeded]}}
          - *applied
          - *both
        notes:
          - if: {ran: {command: apply, error: already exists}}
            say: The killed run created the alarm and never recorded it. Unlocking did not mend that.
        hints:
          - Compare the cloud with the state. Either import what is missing, or delete it so that the deploy can create it.
          - An alarm holds no data. Run `cloud delete cloud_alarm.checkout`, then `ci deploy`.
        solution:
          - {in: A, run: cloud delete cloud_alarm.checkout}
          - &deploy {in: A, run: ci deploy, until: done}
        also:
          - name: an import block
            do:
              - write: commits/rule/import.tf
                text: |
                  import {
                    to = cloud_alarm.checkout
                    id = "checkout"
                  }
              - *deploy
        traps:
          - name: just deploying again
            fails: green
            do: [*deploy]

  - id: laptop
    files: [files, files-laptop]
    show_cloud: true
    setup: [*base]
    never: *rules
    steps:
      - id: outsider
        checks:
          - {label: The deploy is refused by Bob's lock, ran: {command: [plan, apply], refused: true}}
          - {label: Its run has failed, file: {path: results.txt, contains: [run 2 failed]}}
        notes: [*too-soon]
        hints:
          - Run `ci laptop` before you change anything.
        solution:
          - *laptop

      - id: patient
        points: 2
        checks:
          - {id: waited, label: The deploy waits for Bob's lock, ran: {command: [plan, apply], queued: true, exit: 0}}
          - {label: Its apply is ready to wait too, ran: {command: apply, flags: -lock-timeout, exit: 0}}
          - *deployed
          - *both
        notes:
          - if: {ran: {command: plan, refused: true}}
            say: The plan was refused before the apply was reached. Each takes the lock separately.
          - if: {ran: {command: plan, flags: -lock=false}}
            say: This plan is for applying, so it must see the state that Bob leaves. Let it wait.
        hints:
          - One flag makes a command retry the lock for a while. Two commands need it.
          - Add `-lock-timeout=5m` to both `plan` and `apply`.
        solution:
          - write: workflow.yml
            text: |
              name: shop
              on: push

              concurrency:
                group: shop-state

              jobs:
                deploy:
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform plan -lock-timeout=5m
                    - run: terraform apply -lock-timeout=5m -auto-approve
          - *laptop
        traps:
          - name: a timeout on the apply alone
            fails: waited
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: push

                  concurrency:
                    group: shop-state

                  jobs:
                    deploy:
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform plan
                        - run: terraform apply -lock-timeout=5m -auto-approve
              - *laptop

      - id: saved
        points: 2
        checks:
          - {label: The plan waits and is saved, ran: {command: plan, flags: -out, queued: true, exit: 0}}
          - id: exact
            label: The apply takes that file, with a timeout and no -auto-approve
            ran: {command: apply, flags: -lock-timeout, without: -auto-approve, exit: 0}
          - *deployed
        hints:
          - "`plan -out=FILE` saves it, and `apply FILE` asks nothing. Flags go before the file's name."
          - Use `terraform plan -lock-timeout=5m -out=tfplan`, then `terraform apply -lock-timeout=5m tfplan`.
        solution:
          - write: workflow.yml
            text: |
              name: shop
              on: push

              concurrency:
                group: shop-state

              jobs:
                deploy:
                  runs-on: ubuntu-latest
                  steps:
                    - run: terraform init > /dev/null
                    - run: terraform plan -lock-timeout=5m -out=tfplan
                    - run: terraform apply -lock-timeout=5m tfplan
          - *laptop
        traps:
          - name: saving a plan and not using it
            fails: exact
            do:
              - write: workflow.yml
                text: |
                  name: shop
                  on: push

                  concurrency:
                    group: shop-state

                  jobs:
                    deploy:
                      runs-on: ubuntu-latest
                      steps:
                        - run: terraform init > /dev/null
                        - run: terraform plan -lock-timeout=5m -out=tfplan
                        - run: terraform apply -lock-timeout=5m -auto-approve
              - *laptop

      - id: judgement
        questions:
          - id: azure
            ask: The shop moves to Azure Pipelines. What takes the place of the concurrency group?
            options:
              - {text: An exclusive lock check on the environment, right: true, why: "With `lockBehavior: runLatest` only the newest waiting run goes on; with `sequential`, each does in turn."}
              - {text: The blob lease of the azurerm backend, why: That is the state's lock. It refuses a second run and keeps no queue.}
              - {text: "`dependsOn` between the plan and apply stages", why: "That orders the stages of one run, and not the runs."}
          - id: main
            ask: Alice wants every branch to deploy to production, since the group makes them take turns. What goes wrong?
            options:
              - {text: Two branches write the state at the same moment, why: The group and the lock both prevent that.}
              - {text: "Nothing, provided that each applies a saved plan", why: A fresh plan of old code is not stale.}
              - {text: Each branch undoes what it lacks, right: true, why: Taking turns says nothing of whose code is newer. Apply only from main.}
          - id: oidc
            ask: The backend's access key is a repository secret. What would OIDC change?
            options:
              - {text: The lock would end when the job's token does, why: "A lock file or an endless lease outlives the credentials that made it."}
              - {text: No lasting key is left to steal, right: true, why: "Each job gets short-lived credentials, and the role that writes can be kept for main or one environment."}
              - {text: Injected commands could no longer reach the cloud, why: They run with whatever credentials the job has.}
          - id: drift
            ask: You add a nightly `plan -detailed-exitcode` to detect drift. How should it run?
            options:
              - {text: In the deploy's concurrency group, why: It could replace a pending deploy.}
              - {text: "Outside the group, applying whatever it finds", why: That would undo an emergency fix with nobody watching.}
              - {text: "Outside the group, only reporting", right: true, why: "Exit code 2 means changes. Let it wait for the lock, so that it does not report half of a deploy."}
          - id: atlantis
            ask: What does Atlantis's own lock add to Terraform's?
            options:
              - {text: It lasts from a pull request's plan until its merge, right: true, why: No other pull request can plan that folder and workspace meanwhile. Terraform's lasts for one command.}
              - {text: It stops an apply from a laptop, why: A laptop never asks Atlantis. Only the state's lock and access rights reach it.}
              - {text: It makes locking in the backend unnecessary, why: It covers only the runs that go through Atlantis.}
