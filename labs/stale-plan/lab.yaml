format: 1
id: stale-plan
title: What the lock does not protect
summary: Undo a colleague's work with the lock on, meet the other guards, and end a fight between two states.
minutes: 30
after: [lost-update]
backends: [s3, local]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Where parts apply
  - &s3 {backend: s3}
  - &local {backend: local}

  # Texts and values
  - &stale {command: apply, exit: 1, error: Saved plan is stale}

  # Actions
  - &branched
    - run: cd bob && terraform init && terraform apply -auto-approve && cd ../alice && terraform init
    - write: bob/rule.tf
      text: |
        resource "cloud_rule" "https" {
          name    = "https"
          network = cloud_network.shop.name
          port    = 443
          source  = "0.0.0.0/0"
        }
  - &alice-holds {in: A, run: terraform apply, until: prompt}
  - &alice-approves {in: A, type: "yes", until: done}
  - &bob-applies {in: B, run: terraform apply -auto-approve}
  - &merge {in: B, run: cp ../alice/main.tf ../alice/alarm.tf .}
  - &alice-applies {in: A, run: terraform apply -auto-approve}
  - &save {in: B, run: terraform plan -out=bob.tfplan}
  - &apply-saved {in: B, run: terraform apply bob.tfplan}

  # Rules
  - &keep-state
    use: keep-state
    why: The state is gone. It was the only record of what Terraform manages, so the next apply would try to create everything again.
  - &keep-locking
    use: keep-locking
    why: That wrote a state without asking for its lock, while another run was under way. This lab needs no `-lock=false`.

  # Checks
  - &alices-work
    id: alice
    label: The cloud has Alice's alarm and her large cache
    cloud: {has: [cloud_alarm.checkout], values: {cloud_cache.sessions.size: large}}
  - &both
    id: both
    label: The cloud and the state have the alarm, the large cache and the rule
    cloud: {has: [cloud_alarm.checkout, cloud_rule.https], values: {cloud_cache.sessions.size: large}, in_sync: true}
  - &saved {id: saved, label: Bob has saved a plan, ran: {in: B, command: plan, flags: -out, exit: 0}}
  - &wide {id: wide, label: The network is 10.0.0.0/16, cloud: {values: {cloud_network.shop.cidr: 10.0.0.0/16}}}
  - &forgotten {id: forgotten, label: Bob's state no longer has the network, state: {of: shop, lacks: [cloud_network.shop]}}

  # Notes and hints
  - &half-merged
    if: {cloud: {has: [cloud_alarm.checkout, cloud_rule.https], values: {cloud_cache.sessions.size: small}}}
    say: The cache is small. Alice changed `main.tf` as well as adding `alarm.tf`.
  - &forced-early
    if: {state: {lacks: [cloud_alarm.checkout]}}
    say: "`-force` skips the guard that you came to see. Go back with `terraform state push -force today.json`, or retry the scene."
  - &let-go
    if: {lock: {of: default, status: free}}
    say: Alice has let go. Run `terraform apply -replace=cloud_cache.sessions` in A and leave it unanswered.

  # Questions
  - &outcomes
    - {text: It replaces the state, is: "0"}
    - {text: It is refused, is: "1"}

  # Scene settings
  - &branches [files, files-branches]
  - &copies {A: alice, B: bob}

scenes:
  - id: old-branch
    files: *branches
    copies: *copies
    show_cloud: true
    setup: *branched
    never:
      - *keep-state
      - *keep-locking
    steps:
      - id: collide
        checks:
          - label: Bob is refused while Alice's apply holds the lock
            ran: {in: B, command: [apply, plan], refused: true, while: {held_by: A}}
        notes:
          - if: [{lock: {status: free}}, {cloud: {has: [cloud_alarm.checkout]}}]
            say: Alice's apply has ended, and her lock with it. To hold it again, run `terraform apply -replace=cloud_alarm.checkout` in A and leave it unanswered.
        hints:
          - An apply holds the lock for as long as its question is unanswered.
          - Run `terraform apply` in A and do not answer. Then run `terraform apply` in B.
        solution:
          - *alice-holds
          - {in: B, run: terraform apply}

      - id: alice
        checks:
          - *alices-work
          - {label: Her apply has ended, lock: {status: free}}
        hints:
          - Type `yes` in A. If its question has gone, run `terraform apply` there first.
        solution:
          - *alice-approves

      - id: undo
        predictions:
          - id: alarm
            ask: Bob's apply reads a state that has Alice's alarm. His code has never heard of it. What happens to the alarm?
            answer: "{{state.resources}}"
            options:
              - {text: "It stays, as Bob did not touch it", is: "4"}
              - {text: It is destroyed, is: "3"}
              - Terraform refuses to apply older code
            why: What is in the state and not in the code gets destroyed. Terraform cannot tell "not merged yet" from "deleted on purpose".
        checks:
          - {id: applied, label: Bob's apply has gone through, ran: {in: B, command: apply, exit: 0}}
          - label: The cloud is what Bob's old code describes
            cloud: {has: [cloud_rule.https], lacks: [cloud_alarm.checkout], values: {cloud_cache.sessions.size: small}, in_sync: true}
        questions:
          - id: warning
            ask: The alarm is gone and the cache is small again. What could have warned Bob?
            options:
              - {text: A mismatch between the state and the cloud, why: "Look at them: they agree. Unlike a lost update, this leaves nothing untracked."}
              - {text: The plan's summary, right: true, why: "He added one rule, and it said `1 to add, 1 to change, 1 to destroy`."}
              - {text: The Lock Info in the refusal, why: "It said who was running, and nothing about which code."}
        notes:
          - if: {cloud: {has: [cloud_rule.https, cloud_alarm.checkout]}}
            say: You kept Alice's work, which is right at work. To see the accident, Bob needs his old code, so retry the scene.
        hints:
          - Run `terraform apply` in B, and answer `yes` whatever the plan says.
        solution:
          - *bob-applies

      - id: mend
        points: 2
        checks:
          - *both
        notes:
          - if: {cloud: {has: [cloud_alarm.checkout], lacks: [cloud_rule.https]}}
            say: Now Alice's code has removed Bob's rule. Each apply will undo the other until one copy holds both changes.
          - *half-merged
        hints:
          - The state is right. The code is what is incomplete.
          - Alice changed `main.tf` and added `alarm.tf`. Copying them stands in for a merge.
          - In B, run `cp ../alice/main.tf ../alice/alarm.tf .` and then `terraform apply`.
        solution:
          - *merge
          - *bob-applies
        also:
          - name: merging into Alice's copy
            do: [{in: A, run: cp ../bob/rule.tf . && terraform apply -auto-approve}]
        traps:
          - name: Alice applies her own code again
            fails: both
            do: [*alice-applies]

  - id: saved-plan
    files: *branches
    copies: *copies
    show_cloud: true
    setup: *branched
    never:
      - *keep-state
      - id: keep-alarm
        if:
          - ran: {in: A, command: apply, exit: 0}
          - ran: *stale
          - cloud: {has: [cloud_rule.https], lacks: [cloud_alarm.checkout]}
        why: >-
          That destroyed Alice's alarm. The new plan matched the state, so nothing stopped it,
          but it was made from Bob's old code. Merge first, then plan, then read the plan.
    steps:
      - id: save
        checks:
          - *saved
        hints:
          - Run `terraform plan -out=bob.tfplan` in B.
        solution:
          - *save

      - id: stale
        predictions:
          - id: saved-plan
            ask: The saved plan only adds a rule, which Alice's change does not touch. What will applying it do?
            answer: "{{stale.exit}}"
            options:
              - {text: Add the rule and keep Alice's work, is: "0"}
              - {text: Fail and change nothing, is: "1"}
              - Add the rule and undo Alice's work
            why: A plan file remembers the state it was made from. Any write to that state makes it stale, related or not.
        checks:
          - *alices-work
          - {id: stale, label: Bob's saved plan has been tried after her apply, ran: *stale}
        notes:
          - if: {cloud: {has: [cloud_rule.https], lacks: [cloud_alarm.checkout]}}
            say: Bob's change is in and Alice's is not. Apply in A now, then run `terraform apply bob.tfplan` in B.
        hints:
          - Order matters. Alice's apply must end between Bob's plan and his apply.
          - Run `terraform apply` in A and answer `yes`. Then run `terraform apply bob.tfplan` in B.
        solution:
          - *alice-applies
          - *apply-saved
        traps:
          - name: an apply without the plan file
            fails: stale
            do: [*alice-applies, *bob-applies]

      - id: replan
        checks:
          - *saved
        questions:
          - id: fresh
            ask: This plan is not stale. What would applying it do?
            options:
              - {text: "Add the rule, undo Alice's work, and ask nothing", right: true, why: "It is a fresh plan of old code, and a saved plan is applied without a prompt."}
              - {text: "Add the rule, and nothing else", why: "That was the first plan. Read this one's summary."}
              - {text: "Show the changes again, and wait for a `yes`", why: Naming a plan file is the approval. There is no prompt.}
        hints:
          - Run `terraform plan -out=bob.tfplan` in B again, and find the line that starts with `Plan:`.
        solution: [*save]
        traps:
          - name: applying the new plan unread
            fails: keep-alarm
            do: [*save, *apply-saved]

      - id: ship
        points: 2
        checks:
          - *saved
          - *both
        notes:
          - *half-merged
          - if: {ran: {command: apply, exit: 0}}
            say: The checklist wants a plan saved in B with `-out`, from code that has both changes, and then applied.
        hints:
          - A plan file holds its own copy of the code. Changing the files afterwards does not change the plan.
          - Bring Alice's `main.tf` and `alarm.tf` over, save a new plan, and apply that.
          - In B, run `cp ../alice/main.tf ../alice/alarm.tf .`, `terraform plan -out=bob.tfplan` and `terraform apply bob.tfplan`.
        solution: [*merge, *save, *apply-saved]
        traps:
          - name: merging, then applying the plan made before the merge
            fails: keep-alarm
            do: [*merge, *apply-saved]

  - id: push
    files: [files, files-push]
    show_cloud: true
    setup:
      - run: >-
          mv alarm.tf alarm.later && terraform init && terraform apply -auto-approve &&
          terraform state pull > monday.json && mv alarm.later alarm.tf && terraform apply -auto-approve
    never:
      - *keep-state
      - id: keep-lineage
        if: {state: {contains: ['"staging"']}}
        why: >-
          Staging's state has replaced production's, and Terraform now knows nothing of what runs
          there. When the lineage differs, suspect the file or the backend before you reach for `-force`.
    steps:
      - id: backup
        checks:
          - label: today.json holds the current state
            file: {path: today.json, contains: ['"lineage"', '"cloud_alarm"']}
        hints:
          - Run `terraform state pull > today.json`.
        solution:
          - {in: A, run: "terraform state pull > today.json; grep -E 'serial|lineage' *.json"}

      - id: serial
        predictions:
          - id: older
            ask: Nobody holds the lock. What happens when you push Monday's backup?
            answer: "{{ran.exit}}"
            options: *outcomes
            why: Its serial is lower, so the stored state has writes that the file lacks.
        checks:
          - label: A push of the older state has been tried
            ran: {command: state push, exit: 1, error: over newer state}
        notes:
          - *forced-early
        hints:
          - Run `terraform state push monday.json`.
        solution:
          - {in: A, run: terraform state push monday.json}

      - id: lineage
        predictions:
          - id: foreign
            ask: "`staging.json` has serial 900, far above the stored one. What happens when you push it?"
            answer: "{{ran.exit}}"
            options: *outcomes
            why: Serials are compared only within one lineage. This file is the history of something else.
        checks:
          - label: A push of staging's state has been tried
            ran: {command: state push, exit: 1, error: unrelated state}
        notes: [*forced-early]
        hints:
          - It is the same command with another file, and no `-force`.
          - Run `terraform state push staging.json`.
        solution:
          - {in: A, run: terraform state push staging.json}
        traps:
          - name: forcing it
            fails: keep-lineage
            do: [{in: A, run: terraform state push -force staging.json}]

      - id: force
        checks:
          - label: Monday's state is stored, and the cloud has an alarm that it lacks
            cloud: {untracked: [cloud_alarm.checkout]}
          - {label: It got there by a push, ran: {command: state push, exit: 0}}
        questions:
          - id: rolled-back
            ask: What did the push roll back?
            options:
              - {text: The state and the cloud, why: The alarm is still running. A push changes nothing in the cloud.}
              - {text: "The state now, and the cloud at the next apply", why: An apply follows the code. It would try to create an alarm that already exists.}
              - {text: Only the state, right: true, why: Whatever was created since Monday is still running and no longer managed.}
        hints:
          - Run `terraform state push -force monday.json`.
        solution:
          - {in: A, run: terraform state push -force monday.json}

      - id: restore
        points: 2
        checks:
          - label: The state and the cloud agree, alarm included
            cloud: {has: [cloud_alarm.checkout, cloud_cache.sessions, cloud_network.shop], in_sync: true}
        notes:
          - if: {ran: {command: apply, error: already exists}}
            say: The alarm does not need creating. The state needs to learn of it again.
          - if: {ran: {command: state push, exit: 1, error: serial}}
            say: The forced push was a write too, so the serial guard now stands in your way. You know that nothing else has been written, so here `-force` is right.
        hints:
          - You took a copy of the state at the start.
          - Run `terraform state push -force today.json`. If that file is lost, run `terraform import cloud_alarm.checkout checkout`.
        solution:
          - {in: A, run: terraform state push -force today.json}
        also:
          - name: importing the alarm
            do: [{in: A, run: terraform import cloud_alarm.checkout checkout}]
        traps:
          - name: applying instead
            fails: cloud
            do: [*alice-applies]

  - id: two-owners
    files: [files-owners]
    copies: *copies
    show_cloud: true
    states:
      - {id: shop, key: shop.tfstate}
      - {id: network, key: network.tfstate}
    setup:
      - run: >-
          cd alice && terraform init && terraform apply -auto-approve -var cidr=10.0.0.0/24 &&
          cd ../bob && terraform init && terraform import cloud_network.shop shop
      - when: *s3
        write: bob/network.tf.new
        text: |
          data "terraform_remote_state" "network" {
            backend = "s3"
            config = {
              bucket = "tfstate"
              key    = "network.tfstate"
              region = "us-east-1"
            }
          }
      - when: *local
        write: bob/network.tf.new
        text: |
          data "terraform_remote_state" "network" {
            backend = "local"
            config = {
              path = "../network.tfstate"
            }
          }
    never:
      - id: keep-network
        if: {cloud: {lacks: [cloud_network.shop]}}
        why: >-
          That destroyed the network that Alice's stack owns. While a resource is in a state,
          taking it out of the code means "destroy it". Make the state forget it first.
    steps:
      - id: two-keys
        predictions:
          - id: other-key
            ask: Alice holds her lock and is about to change the network. What happens to Bob's apply, which manages the same network?
            answer: "{{ran.exit}}"
            options:
              - {text: It goes through, is: "0"}
              - {text: It is refused, is: "1"}
            why: A lock covers one state. It knows nothing of the resources in it.
        checks:
          - label: Bob's apply has run while Alice's held her lock
            ran: {in: B, command: apply, exit: 0, without: -lock=false, while: {of: network, held_by: A}}
        notes:
          - if: [{lock: {status: free}}, {cloud: {values: {cloud_network.shop.cidr: 10.0.0.0/16}}}]
            say: Alice's apply has ended. Apply in B, so that she has something to change again, and then start this step over.
        hints:
          - Run `terraform apply` in A and do not answer. Then run it in B and answer `yes`.
        solution: [*alice-holds, *bob-applies]

      - id: widen
        checks:
          - *wide
          - {label: Alice's apply has ended, lock: {of: network, status: free}}
        hints:
          - Type `yes` in A. If its question has gone, run `terraform apply` there first.
        solution: [*alice-approves]

      - id: fight
        predictions:
          - id: unchanged
            ask: Neither Bob's code nor his state has changed since his last apply. What will his plan find?
            answer: "{{planned.exit}}"
            options:
              - {text: No changes (exit 0), is: "0"}
              - {text: An error about the other state (exit 1), is: "1"}
              - {text: Something to change (exit 2), is: "2"}
            why: To his stack, Alice's change is drift. To hers, so is his. Each will correct the other for ever.
        checks:
          - {id: planned, label: Bob has planned with `-detailed-exitcode`, ran: {in: B, command: plan, flags: -detailed-exitcode, exit: 2}}
          - {label: Bob's code has been applied again, cloud: {values: {cloud_network.shop.cidr: 10.0.0.0/24}}}
        notes:
          - if: [{ran: {in: B, command: apply, exit: 0}}, {cloud: {values: {cloud_network.shop.cidr: 10.0.0.0/24}}}]
            say: Bob applied before he ran that plan. Apply in A to go another round, then run both commands in B.
        hints:
          - Run both commands in B with Bob's files as they were, the plan first.
        solution:
          - {in: B, run: "terraform plan -detailed-exitcode; echo $?"}
          - *bob-applies

      - id: one-owner
        checks:
          - *forgotten
          - {id: owned, label: Alice's state still has it, state: {of: network, has: [cloud_network.shop]}}
          - *wide
        notes:
          - if: {state: {of: network, lacks: [cloud_network.shop]}}
            say: That was Alice's state, and she is to stay the owner. Run `terraform import cloud_network.shop shop` in A.
        hints:
          - "`state rm` edits the state of the folder that it runs in, and leaves the cloud alone."
          - Run `terraform state rm cloud_network.shop` in B. Then run `terraform apply` in A and answer `yes`.
        solution:
          - {in: B, run: terraform state rm cloud_network.shop}
          - *alice-applies
        traps:
          - name: deleting the code and applying
            fails: keep-network
            do: [{in: B, run: rm network.tf rule.tf && terraform apply -auto-approve}]

      - id: read
        points: 2
        checks:
          - {id: reads, label: Bob's stack reads Alice's state, state: {of: shop, contains: [terraform_remote_state]}}
          - {id: no-copy, label: "`rule.tf` has no address range of its own", file: {path: bob/rule.tf, omits: ['"10.0.']}}
          - id: follows
            label: The rule admits Alice's 10.0.0.0/16, and both states match the cloud
            cloud: {values: {cloud_rule.internal.source: 10.0.0.0/16, cloud_rule.internal.network: shop}, in_sync: true}
          - *forgotten
        notes:
          - if: {ran: {in: B, error: undeclared resource}}
            say: "`rule.tf` still refers to `cloud_network.shop`. Its `network` and `source` lines both need Alice's outputs."
          - if: {ran: {in: B, error: already exists}}
            say: Bob's code still declares the network. Replace his `network.tf` with `network.tf.new`.
          - if: {ran: {in: B, error: Unsupported attribute}}
            say: Only outputs can be read, under `.outputs`. `terraform output` in A lists them.
        hints:
          - "`terraform output` in A lists what Alice publishes."
          - In `rule.tf`, replace `cloud_network.shop` with `data.terraform_remote_state.network.outputs` on both lines. Then run `terraform apply` in B.
        solution:
          - &use-remote {in: B, run: cp network.tf.new network.tf}
          - write: bob/rule.tf
            text: |
              resource "cloud_rule" "internal" {
                name    = "internal"
                port    = 8080
                network = data.terraform_remote_state.network.outputs.name
                source  = data.terraform_remote_state.network.outputs.cidr
              }
          - *bob-applies
        traps:
          - name: pasting in today's values
            fails: no-copy
            do:
              - *use-remote
              - write: bob/rule.tf
                text: |
                  resource "cloud_rule" "internal" {
                    name    = "internal"
                    port    = 8080
                    network = "shop"
                    source  = "10.0.0.0/16"
                  }
              - *bob-applies

  - id: workspaces
    files: [files, files-workspaces]
    copies: *copies
    show_cloud: true
    states:
      - {id: default}
      - {id: staging, when: *s3, workspace: staging}
      - {id: staging, when: *local, key: bob/terraform.tfstate.d/staging/terraform.tfstate}
    setup:
      - run: cd bob && terraform init && terraform apply -auto-approve -var size=small && cd ../alice && terraform init
      - *alice-holds
    never:
      - *keep-state
      - *keep-locking
      - id: keep-lock
        when: *s3
        if: {lock: {of: default, broken: true}}
        why: You took the lock from Alice's apply, which is alive. Another workspace has a lock of its own and never needs hers.
    steps:
      - id: same
        checks:
          - label: Bob is refused in the default workspace
            ran: {in: B, command: [plan, apply], refused: true, while: {of: default, held_by: A}}
        notes:
          - *let-go
        hints:
          - Leave A at its prompt, and run `terraform plan` in B. If you have changed workspace, run `terraform workspace select default` first.
        solution:
          - {in: B, run: terraform plan}

      - id: other
        predictions:
          - id: workspace-lock
            ask: Same code, same backend block, another workspace. Does Bob's apply get a lock?
            answer: "{{lock.staging.status}}"
            options:
              - {text: "Yes, while Alice keeps hers", is: held}
              - {text: "No, it is refused", is: free}
            why: A workspace is a separate state, and so it has a separate lock.
        checks:
          - {id: alice, label: Alice still holds the lock on default, lock: {of: default, held_by: A}}
          - {id: bob, label: Bob's apply waits at its prompt in staging, lock: {of: staging, held_by: B, holder: prompt}}
        notes:
          - *let-go
          - if: [{lock: {of: staging, status: free}}, {state: {of: staging, has: [cloud_cache.sessions]}}]
            say: Bob's apply has ended. Run `terraform apply -replace=cloud_cache.sessions` in B and leave it unanswered.
        hints:
          - The workspace must be called `staging`. `terraform workspace show` says which one you are in.
          - In B, run `terraform workspace new staging`, then `terraform apply`, and do not answer.
        solution:
          - {in: B, run: terraform workspace new staging}
          - {in: B, run: terraform apply, until: prompt}

      - id: where
        checks:
          - {label: Staging has a cache of its own, state: {of: staging, has: [cloud_cache.sessions]}}
        questions:
          - id: key
            when: *s3
            ask: What is the key of staging's state?
            answer: ["env:/staging/shop.tfstate", "tfstate/env:/staging/shop.tfstate"]
            why: A workspace is another key in the same bucket, reached with the same credentials.
          - id: key
            when: *local
            ask: What is the path of staging's state, from Bob's folder?
            answer:
              - terraform.tfstate.d/staging/terraform.tfstate
              - ./terraform.tfstate.d/staging/terraform.tfstate
              - bob/terraform.tfstate.d/staging/terraform.tfstate
            why: The backend's `path` holds only the default workspace. This state is in Bob's own folder, where Alice's Terraform does not look.
        hints:
          - Type `yes` in B, then look for a name with `staging` in it.
          - {when: *s3, text: Run `curl -s $BUCKET_URL | grep Key` in B.}
          - {when: *local, text: Run `ls terraform.tfstate.d/*/*` in B.}
        solution:
          - {in: B, type: "yes", until: done}
          - {in: B, run: "curl -s $BUCKET_URL | grep Key", when: *s3}
          - {in: B, run: "ls terraform.tfstate.d/*/*", when: *local}

      - id: judgement
        questions:
          - id: reverts
            ask: Locking is on, yet changes to production keep being reverted by colleagues' applies. What stops it?
            options:
              - {text: A longer `-lock-timeout` for everyone, why: Old code then waits its turn and reverts the change all the same.}
              - {text: Applying only from the main branch, right: true, why: "With one source of code, no apply can lack a merged change. Have a pipeline do it, in order."}
              - {text: Always saving a plan and applying that file, why: A fresh plan of an old branch is not stale.}
          - id: stale-in-ci
            ask: An approved deploy fails with `Saved plan is stale`. What should the pipeline do?
            options:
              - {text: Plan current main again and get that approved, right: true, why: "The state has moved, so the old approval is for changes that may no longer be the ones made."}
              - {text: Fall back to `apply -auto-approve` on the same commit, why: "That applies a plan nobody has read, from code that may be behind."}
              - {text: Push back the state that the plan was made from, why: That needs `-force` and discards the record of someone's work.}
          - id: split
            ask: Two teams queue all day for one state's lock. What do you propose?
            options:
              - {text: A workspace each with the same code, why: "Each would manage a whole copy of everything, or fight over the one that exists."}
              - {text: A copy of the state under a second key for the other team, why: "Then every resource has two owners, and no lock between them."}
              - {text: "Two stacks, each resource in only one", right: true, why: "Each has its own key and lock, and reads the other's outputs."}
        hints:
          - The lock orders writers, the serial guards a state's history, and neither looks at the code.
