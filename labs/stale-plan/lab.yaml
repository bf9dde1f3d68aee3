format: 1
id: stale-plan
title: What the lock does not protect
summary: Find what can still go wrong with the lock on, and what the other guards catch.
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
  - &forgotten {id: forgotten, label: Bob's state no longer has the network, missing: Bob's state still owns it., state: {of: shop, lacks: [cloud_network.shop]}}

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

  # Cautions
  - &killed
    if: {ran: {in: A, command: apply, signal: KILL}}
    say: >-
      You killed Alice's apply while it was alive. In mid-change, that leaves objects that no state
      records. Ask its owner to answer `no` or press Ctrl-C, or wait for it.
  - &unlocked
    when: *s3
    if: {lock: {broken: true}}
    say: >-
      You took the lock from an apply that is alive. Nothing tells it so, and its state will overwrite
      the next run's. Unlock only a holder that is dead, and otherwise wait with `-lock-timeout`.
  - &unmerged
    if:
      - cloud: {has: [cloud_alarm.checkout, cloud_rule.https], values: {cloud_cache.sessions.size: large}, in_sync: true}
      - shell:
          run: >-
            for copy in bob alice; do code=$(grep -hs '^[^#/]*"' $copy/*.tf);
            [[ $code = *cloud_alarm* && $code = *cloud_rule* && $code = *large* ]] && exit; done; exit 1
          exit: 1
    say: >-
      The cloud is right, but no copy of the code has both changes, so the next apply by either
      of them undoes the other's. `-target` only puts that off. Merge first, and apply the whole plan.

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
        cautions: [*killed, *unlocked]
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
        cautions: [*killed, *unlocked]
        hints:
          - Type `yes` in A. If its question has gone, run `terraform apply` there first.
        solution:
          - *alice-approves
        also:
          - name: killing her apply and starting again
            cautioned: true
            when: *local
            do: [{in: B, run: "kill -9 {{lock.pid}}"}, {in: A, until: done}, *alice-applies]
          - name: taking her lock first
            cautioned: true
            when: *s3
            do: [{in: B, run: "terraform force-unlock -force {{lock.ID}}"}, *alice-approves]

      - id: undo
        predictions:
          - id: alarm
            ask: Alice has added an alarm. Bob takes the lock and applies older code, which has never heard of it. What happens to the alarm?
            answer: "{{state.resources}}"
            options:
              - {text: "It stays, as Bob did not touch it", is: "4"}
              - {text: It is destroyed, is: "3"}
              - Terraform refuses to apply older code
            why: What is in the state and not in the code gets destroyed. Terraform cannot tell "not merged yet" from "deleted on purpose".
        checks:
          - {id: applied, label: Bob's apply has gone through, ran: {in: B, command: apply, exit: 0}}
          - label: The cloud is what Bob's old code describes
            missing: Bob's code has not been applied as it stands, all of it.
            cloud: {has: [cloud_rule.https], lacks: [cloud_alarm.checkout], values: {cloud_cache.sessions.size: small}, in_sync: true}
        questions:
          - id: warning
            ask: Bob applied old code, which destroyed Alice's alarm and shrank her cache. What could have warned him?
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
        cautions:
          - *unmerged
          - if: {ran: {command: apply, flags: -lock=false, exit: 0}}
            say: >-
              You applied with `-lock=false`. Nobody else was running this time. If Alice had been, one of you
              would have written over the other's state. The lock is not enough, but you still need it.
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
          - name: -target in place of a merge
            cautioned: true
            do: [{in: A, run: terraform apply -auto-approve -target=cloud_alarm.checkout -target=cloud_cache.sessions}]
          - name: merging, and applying with no lock
            cautioned: true
            do: [*merge, {in: B, run: terraform apply -auto-approve -lock=false}]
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
            ask: Bob saved a plan that only adds a rule. Alice has since applied a change to other resources. What will applying his plan do?
            answer: "{{stale.exit}}"
            options:
              - {text: Add the rule and keep Alice's work, is: "0"}
              - {text: Fail and change nothing, is: "1"}
              - Add the rule and undo Alice's work
            why: A plan file remembers the state it was made from. Any change to that state makes it stale, related or not.
        checks:
          - *alices-work
          - {id: stale, label: Bob's saved plan has been tried after her apply, missing: "Once Alice has applied, give the plan's file to `apply` in B.", ran: *stale}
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
            ask: Bob saves a new plan, from code that still lacks Alice's changes. What would applying that file do?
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
        cautions:
          - *unmerged
          - if: {ran: {command: apply, exit: 0, saved_plan: false}}
            say: >-
              That apply made a new plan, so what went out is not the plan that was saved for review.
              Name the file, as in `terraform apply bob.tfplan`: it then does just that, or nothing.
          - if: {cloud: {values: {cloud_cache.sessions.size: small}}}
            say: >-
              Alice's cache was small again for a while, as the merge missed her change to `main.tf`.
              The plan said `1 to change`. Apply a plan only when you can explain every change in it.
        notes:
          - *half-merged
          - if: [{ran: {command: apply, exit: 0}}, {cloud: {has: [cloud_rule.https]}}]
            say: The rule went out with no plan saved for review. To finish, save a plan in B with `-out`, and see that it is empty.
          - if: {ran: *stale}
            say: That file is older than the state. Save a new plan, from code that has both changes.
        hints:
          - A plan file holds its own copy of the code. Changing the files afterwards does not change the plan.
          - Bring Alice's `main.tf` and `alarm.tf` over, save a new plan, and apply that.
          - In B, run `cp ../alice/main.tf ../alice/alarm.tf .`, `terraform plan -out=bob.tfplan` and `terraform apply bob.tfplan`.
        solution: [*merge, *save, *apply-saved]
        also:
          - name: another name for the plan
            do: [*merge, {in: B, run: terraform plan -out release && terraform show release && terraform apply -auto-approve release}]
          - name: a plain apply
            cautioned: true
            do: [*merge, *save, {in: B, run: terraform apply, until: prompt}, {in: B, type: "yes", until: done}]
          - name: -auto-approve in place of the file
            cautioned: true
            do: [*merge, *save, *bob-applies]
          - name: -target in place of a merge
            cautioned: true
            do: [{in: B, run: terraform plan -target=cloud_rule.https -out=bob.tfplan}, *apply-saved]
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
          - label: "`today.json` holds the current state"
            missing: There is no copy of today's state under that name yet.
            file: {path: today.json, contains: ['"lineage"', '"cloud_alarm"']}
        hints:
          - Run `terraform state pull > today.json`.
        solution:
          - {in: A, run: "terraform state pull > today.json; grep -E 'serial|lineage' *.json"}

      - id: serial
        predictions:
          - id: older
            ask: A backup has the stored state's lineage and a lower serial. Nobody holds the lock. What happens when you push it?
            answer: "{{ran.exit}}"
            options: *outcomes
            why: Its serial is lower, so the stored state has writes that the file lacks.
        checks:
          - label: A push of the older state has been tried
            missing: Push `monday.json`, with no flags.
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
            ask: Staging's state has serial 900, far above production's. What happens when you push it over production's?
            answer: "{{ran.exit}}"
            options: *outcomes
            why: Serials are compared only within one lineage. This file is the history of something else.
        checks:
          - label: A push of staging's state has been tried
            missing: Push `staging.json`, with no flags.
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
            missing: The stored state is still today's.
            cloud: {untracked: [cloud_alarm.checkout]}
          - {label: It got there by a push, ran: {command: state push, exit: 0}}
        questions:
          - id: rolled-back
            ask: You have forced Monday's state over today's. What did that roll back?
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
        cautions:
          - if: {cloud: {lacks: [cloud_alarm.checkout]}}
            say: >-
              You deleted a working alarm to make the cloud fit the state. Had it been a database, its
              data would be gone. Mend the record instead: push the backup, or import the object.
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
          - name: deleting the alarm and making it again
            cautioned: true
            do: [{in: A, run: cloud delete cloud_alarm.checkout}, *alice-applies]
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
            ask: Two states manage the same network. Alice holds the lock on one, and is about to change the network. What happens to Bob's apply on the other?
            answer: "{{ran.exit}}"
            options:
              - {text: It goes through, is: "0"}
              - {text: It is refused, is: "1"}
            why: A lock covers one state. It knows nothing of the resources in it.
        checks:
          - label: Bob's apply has run while Alice's held her lock
            ran: {in: B, command: apply, exit: 0, without: -lock=false, while: {of: network, held_by: A}}
        cautions: [*killed, *unlocked]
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
        cautions: [*killed, *unlocked]
        hints:
          - Type `yes` in A. If its question has gone, run `terraform apply` there first.
        solution: [*alice-approves]

      - id: fight
        predictions:
          - id: unchanged
            ask: Alice has widened a network that Bob's state also manages. His code and state are as they were at his last apply. What will his plan find?
            answer: "{{planned.exit}}"
            options:
              - {text: No changes (exit 0), is: "0"}
              - {text: An error about the other state (exit 1), is: "1"}
              - {text: Something to change (exit 2), is: "2"}
            why: To his stack, Alice's change is drift. To hers, so is his. Each will correct the other for ever.
        checks:
          - {id: planned, label: Bob has planned with `-detailed-exitcode`, ran: {in: B, command: plan, flags: -detailed-exitcode, exit: 2}}
          - {label: Bob's code has been applied again, missing: The network is still as Alice left it., cloud: {values: {cloud_network.shop.cidr: 10.0.0.0/24}}}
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
          - {id: owned, label: Alice's state still has it, missing: Now no state of hers owns the network., state: {of: network, has: [cloud_network.shop]}}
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
        also:
          - name: a removed block
            do:
              - {in: B, run: "sed -i.bak 's/cloud_network.shop/data.terraform_remote_state.network.outputs/' rule.tf && cp network.tf.new network.tf"}
              - write: bob/removed.tf
                text: |
                  removed {
                    from = cloud_network.shop
                    lifecycle {
                      destroy = false
                    }
                  }
              - *bob-applies
              - *alice-applies
        traps:
          - name: deleting the code and applying
            fails: keep-network
            do: [{in: B, run: rm network.tf rule.tf && terraform apply -auto-approve}]

      - id: read
        points: 2
        checks:
          - id: reads
            label: Bob's stack reads Alice's state
            missing: Bob has not applied code that has the data source.
            state: {of: shop, contains: [terraform_remote_state]}
          - id: no-copy
            label: Bob's code has no address range of its own
            missing: It still spells one out, which would not follow Alice's next change.
            shell: '! cat bob/*.tf bob/*.tfvars | grep -q ''^[^#/]*"10\.0\.'''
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
        also:
          - name: other files, and a local value
            do:
              - {in: B, run: rm network.tf rule.tf && cp network.tf.new main.tf}
              - write: bob/firewall.tf
                text: |
                  # This was "10.0.0.0/24".
                  locals {
                    network = data.terraform_remote_state.network.outputs
                  }

                  resource "cloud_rule" "internal" {
                    name    = "internal"
                    port    = 8080
                    network = local.network.name
                    source  = local.network.cidr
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
        cautions: [*killed]
        notes:
          - *let-go
        hints:
          - Leave A at its prompt, and run `terraform plan` in B. If you have changed workspace, run `terraform workspace select default` first.
        solution:
          - {in: B, run: terraform plan}

      - id: other
        predictions:
          - id: workspace-lock
            ask: Alice holds the lock in the default workspace. Bob has the same code and backend block, in another workspace. Does his apply get a lock?
            answer: "{{lock.staging.status}}"
            options:
              - {text: "Yes, while Alice keeps hers", is: held}
              - {text: "No, it is refused", is: free}
            why: A workspace is a separate state, and so it has a separate lock.
        checks:
          - {id: alice, label: Alice still holds the lock on default, lock: {of: default, held_by: A}}
          - {id: bob, label: Bob's apply waits at its prompt in staging, lock: {of: staging, held_by: B, holder: prompt}}
        cautions: [*killed]
        notes:
          - *let-go
          - if: [{lock: {of: staging, status: free}}, {state: {of: staging, has: [cloud_cache.sessions]}}]
            say: Bob's apply has ended. Run `terraform apply -replace=cloud_cache.sessions` in B and leave it unanswered.
          - if: [{running: {in: B, command: apply, is: prompt}}, {lock: {of: staging, status: free}}]
            say: That apply does not hold staging's lock. Answer `no`, and see that `terraform workspace show` says `staging`.
        hints:
          - The workspace must be called `staging`. `terraform workspace show` says which one you are in.
          - In B, run `terraform workspace new staging`, then `terraform apply`, and do not answer.
        solution:
          - {in: B, run: terraform workspace new staging}
          - {in: B, run: terraform apply, until: prompt}
        also:
          - name: select -or-create
            do: [{in: B, run: terraform workspace select -or-create staging}, {in: B, run: terraform apply, until: prompt}]

      - id: where
        checks:
          - {label: Staging has a cache of its own, missing: Bob's apply in staging has not finished., state: {of: staging, has: [cloud_cache.sessions]}}
        questions:
          - id: key
            when: *s3
            ask: What is the key of the `staging` workspace's state in the bucket?
            answer: ["env:/staging/shop.tfstate", "tfstate/env:/staging/shop.tfstate", "s3://tfstate/env:/staging/shop.tfstate"]
            why: A workspace is another key in the same bucket, reached with the same credentials.
          - id: key
            when: *local
            ask: What is the path of the `staging` workspace's state, from Bob's folder?
            answer:
              - terraform.tfstate.d/staging/terraform.tfstate
              - ./terraform.tfstate.d/staging/terraform.tfstate
              - bob/terraform.tfstate.d/staging/terraform.tfstate
            why: The backend's `path` holds only the default workspace. This state is in Bob's own folder, where Alice's Terraform does not look.
        cautions: [*killed]
        hints:
          - Type `yes` in B, then look for a name with `staging` in it.
          - {when: *s3, text: "List the bucket in B, as the lesson shows. The key starts with `env:`."}
          - {when: *local, text: Run `ls terraform.tfstate.d/*/*` in B.}
        solution:
          - {in: B, type: "yes", until: done}
          - {in: B, run: "curl -s $BUCKET_URL | grep Key", when: *s3}
          - {in: B, run: "ls terraform.tfstate.d/*/*", when: *local}
        also:
          - name: the AWS CLI
            when: *s3
            needs: [aws]
            do:
              - {in: B, type: "yes", until: done}
              - {in: B, run: "aws s3 ls s3://tfstate --recursive", until: done}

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
              - {text: "Two stacks, each resource in only one", right: true, why: "Each has its own key and lock. They publish the values that they share, so that neither team needs to read the other's state."}
        hints:
          - The lock orders writers, the serial guards a state's history, and neither looks at the code.
