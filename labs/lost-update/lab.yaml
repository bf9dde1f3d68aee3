format: 1
id: lost-update
title: The lost update
summary: Change one shop from two terminals, find what went missing, repair it, then keep both changes.
minutes: 30
after: [locking]
backends: [s3]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Texts and values
  - &both {has: [cloud_alarm.errors, cloud_cache.sessions]}
  - &whole {has: [cloud_network.shop, cloud_alarm.errors, cloud_cache.sessions], in_sync: true}

  # Actions
  - &init-alice {run: terraform -chdir=alice init}
  - &network {run: terraform -chdir=alice apply -auto-approve -target=cloud_network.shop}
  - &hold {in: A, run: terraform apply, until: prompt}
  - &bob-applies {in: B, run: terraform apply -auto-approve}
  - &approve {in: A, type: "yes", until: done}
  - &alice-lists {in: A, run: terraform state list}
  - &bob-lists {in: B, run: terraform state list}
  - &bob-plans {in: B, run: terraform plan}
  - &bob-declines {in: B, type: "no", until: done}
  - &bob-approves {in: B, type: "yes", until: done}
  - &init-bob {run: terraform -chdir=bob init}
  - &seed
    - *init-alice
    - *network
    - *init-bob
  - &merge {in: B, run: cp ../alice/cache.tf .}
  - &merge-back {in: A, run: cp ../bob/alarm.tf . && terraform apply}
  - &import {in: B, run: terraform import cloud_alarm.errors errors}

  # Rules
  - &keep-cache
    id: keep-the-cache
    if: [{ran: {in: A, command: apply, exit: 0}}, {cloud: {lacks: [cloud_cache.sessions]}}]
    why: >-
      Alice's cache is destroyed, and every customer is logged out. It was in the state and not in
      Bob's code, so his plan said "1 to destroy". Get a colleague's code before you apply after them.
  - &keep-alarm
    id: keep-the-alarm
    if: [{ran: {in: B, command: apply, exit: 0}}, {cloud: {lacks: [cloud_alarm.errors]}}]
    why: >-
      Bob's alarm is destroyed, and nothing watches the shop. Had it been a database, the data would
      be gone. Import what the state has lost, and apply only from code that has everyone's changes.

  # Checks
  - &alice-holds
    label: Alice's apply waits at its prompt in A, holding the lock
    lock: {held_by: A, holder: prompt}

  # Notes and hints
  - &too-early
    if: {cloud: {has: [cloud_cache.sessions]}}
    say: The cache exists already, so Alice's apply has nothing left to ask. Retry the scene, and leave her question unanswered.

  # Cautions
  - &killed
    if: {ran: {in: A, command: apply, signal: KILL}}
    say: >-
      You killed Alice's apply while it was alive. In mid-change, that leaves objects that no state
      records. Ask its owner to answer `no` or press Ctrl-C, or wait for it.

  # Scene settings
  - &copies {A: alice, B: bob}
  - &alice-state {id: alice, backend: local, key: alice/terraform.tfstate}
  - &shared [files, files-changes, files-shared]

scenes:
  - id: private
    files: [files, files-changes]
    copies: *copies
    states:
      - *alice-state
      - {id: bob, backend: local, key: bob/terraform.tfstate}
    show_cloud: true
    setup:
      - *init-alice
      - *network
      - run: cp alice/terraform.tfstate bob/ && terraform -chdir=bob init
    steps:
      - id: hold
        checks:
          - *alice-holds
        notes:
          - *too-early
        hints:
          - Run `terraform apply` in A, and do not answer it.
        solution:
          - *hold

      - id: both
        predictions:
          - id: blocked
            ask: Alice and Bob each have a copy of one local state. Her apply holds her lock. What happens to his apply?
            answer: "{{bob.exit}}"
            options:
              - {text: It is refused, is: "1"}
              - {text: It goes through, is: "0"}
            why: A lock guards one state, not the cloud. Alice locked her file, and Bob locked his.
        checks:
          - id: bob
            label: Bob's apply goes through while Alice holds her lock
            ran: {in: B, command: apply, exit: 0, while: {of: alice, held_by: A}}
          - id: made
            label: The cloud has the alarm and the cache
            cloud: *both
        cautions: [*killed]
        notes:
          - if: {cloud: {has: [cloud_cache.sessions]}}
            say: Alice finished before Bob, so the two never overlapped. Retry the scene.
          - if: [{lock: {of: alice, status: free}}, {cloud: {lacks: [cloud_cache.sessions]}}]
            say: Alice's apply was cancelled. Start it again in A.
        hints:
          - Bob goes first, while Alice's question is still open.
          - Run `terraform apply` in B and answer `yes`. Then type `yes` in A.
        solution:
          - *bob-applies
          - *approve
        traps:
          - {name: taking turns, fails: bob, do: [*approve, *bob-applies]}

      - id: compare
        checks:
          - {id: alice, label: Alice's state is listed in A, ran: {in: A, command: [state list, show, state pull], exit: 0}}
          - {id: bob, label: Bob's state is listed in B, ran: {in: B, command: [state list, show, state pull], exit: 0}}
          - id: hers
            label: Hers has only her change
            missing: Her state has changed since her apply. Retry the scene.
            state: {of: alice, has: [cloud_cache.sessions], lacks: [cloud_alarm.errors]}
          - id: his
            label: His has only his
            missing: His state has changed since his apply. Retry the scene.
            state: {of: bob, has: [cloud_alarm.errors], lacks: [cloud_cache.sessions]}
        questions:
          - id: which
            ask: Alice and Bob have each applied a change with their own copy of the state. Which copy should the team keep?
            options:
              - {text: "Alice's, as it was written last", why: It has never heard of Bob's alarm.}
              - {text: "Neither is complete", right: true, why: The cloud has three objects and each state knows two. They have diverged.}
              - {text: "Either: the next plan will find the rest", why: A plan refreshes what its state lists. It does not search the cloud for more.}
        hints:
          - Run `terraform state list` in each terminal, and count.
        solution:
          - *alice-lists
          - *bob-lists
          - {in: B, run: cloud list}
        also:
          - name: other views of the states
            do: [{in: A, run: terraform show}, {in: B, run: terraform state pull}]

  - id: git
    needs: [git]
    files: [files, files-changes]
    copies: *copies
    states: [*alice-state]
    show_cloud: true
    setup:
      - *init-alice
      - *network
      - run: >-
          git init -q --bare origin.git && git -C origin.git symbolic-ref HEAD refs/heads/main &&
          for who in alice bob; do git init -q $who && git -C $who symbolic-ref HEAD refs/heads/main &&
          git -C $who remote add origin ../origin.git && git -C $who config pull.rebase false &&
          mkdir -p $who/.git/info && printf '%s\n' '.terraform*' '*.backup' > $who/.git/info/exclude; done
      - run: >-
          (cd alice && git add main.tf terraform.tfstate && git commit -qm 'Add the network' && git push -qu origin main) &&
          (cd bob && rm main.tf && git fetch -q && git checkout -q main && terraform init)
      - run: (cd alice && terraform apply -auto-approve && git add . && git commit -qm 'Add a cache')
    steps:
      - id: by-the-book
        predictions:
          - id: warned
            ask: The state is in Git. Alice has applied and committed, but not pushed. Bob pulls. What will stop his apply?
            answer: "{{ran.exit}}"
            options:
              - {text: "Nothing", is: "0"}
              - {text: "Terraform, as his state is out of date", is: "1"}
              - "Git, as Alice has a newer commit"
            why: Git hears of an apply when someone pushes. By then the cloud has changed.
        checks:
          - {label: Bob has applied, ran: {in: B, command: apply, exit: 0}}
          - {label: The cloud has his alarm, cloud: *both}
        hints:
          - Run the commands in B, and answer `yes` to the apply.
        solution:
          - {in: B, run: git pull}
          - *bob-applies
          - {in: B, run: git add . && git commit -m 'Add an alarm' && git push}

      - id: conflict
        checks:
          - id: markers
            label: Alice's pull leaves a conflict in her state
            missing: Her state has no conflict in it yet.
            file: {path: alice/terraform.tfstate, contains: ["<<<<<<<"]}
          - id: unreadable
            label: "`state list` fails in A"
            missing: Run it in A after the pull, and before you settle the conflict.
            ran: {in: A, command: state list, exit: 1}
        notes:
          - if: [{file: {path: alice/alarm.tf}}, {file: {path: alice/terraform.tfstate, omits: ["<<<<<<<"]}}]
            say: The conflict is settled already. `git checkout -m terraform.tfstate` in A brings it back. If you have committed, retry the scene.
          - if: [{ran: {in: A, command: state list, exit: 0}}, {file: {path: alice/alarm.tf, exists: false}}]
            say: Alice does not have Bob's commit. Commit and push in B, then pull in A.
        hints:
          - If Git says that Alice is up to date, Bob has not pushed.
          - In B, run `git add . && git commit -m 'Add an alarm' && git push`. Then run both commands in A.
        solution:
          - {in: A, run: git pull}
          - *alice-lists
        also:
          - name: a rebase
            do: [{in: A, run: git pull --rebase}, *alice-lists]

      - id: pick
        checks:
          - id: readable
            label: Alice's state can be read again
            missing: Git is still waiting for her to keep one side.
            state: {has: [cloud_network.shop]}
          - id: partial
            label: It does not match the cloud
            missing: You have mended it, which goes further than this step. To see one side alone, run the `git checkout` line.
            cloud: {in_sync: false}
          - {id: listed, label: "`state list` works in A", ran: {in: A, command: state list, exit: 0}}
        questions:
          - id: other-side
            ask: Alice kept one side of a Git conflict in the state. What would the other side have given her?
            options:
              - {text: A state that lacks the other change, was: [A state that lacks her cache], right: true, why: Either side forgets something that exists. Git compares lines and knows nothing of the cloud.}
              - {text: A state with all three objects, why: "Each was made from the old state, and never had the other's change."}
              - {text: A cloud that matches the state, was: [A cloud without her cache], why: "Git changes files. Both objects keep running, and keep costing money."}
        hints:
          - Run both commands in A, then compare the state with the cloud.
        solution:
          - {in: A, run: git checkout --ours terraform.tfstate}
          - *alice-lists
        also:
          - name: Bob's side
            do: [{in: A, run: git checkout --theirs terraform.tfstate}, *alice-lists]
          - name: her side of a rebase
            do: [{in: A, run: git merge --abort; git pull --rebase; git checkout --theirs terraform.tfstate}, *alice-lists]

  - id: share
    files: [files, files-merged, files-move]
    copies: *copies
    show_cloud: true
    setup:
      - *init-alice
      - *network
      - run: cp alice/terraform.tfstate bob/ && terraform -chdir=alice apply -auto-approve
    never:
      - id: keep-the-good-state
        if: {state: {exists: true, has: [cloud_network.shop], lacks: [cloud_cache.sessions]}}
        why: >-
          The bucket now holds Bob's old state, which knows only the network. The cache and the alarm
          are running and unmanaged. One person migrates. Everyone else puts their copy aside first.
    steps:
      - id: migrate
        checks:
          - label: The state in the bucket matches the cloud
            missing: The bucket does not have Alice's state yet.
            cloud: *whole
        notes:
          - if: [{ran: {in: A, command: init, exit: 0}}, {file: {path: alice/backend.tf}}, {state: {exists: false}}]
            say: The bucket is still empty. If you answered `no`, Alice now points at an empty state. Retry the scene, and answer `yes`.
        hints:
          - Terraform reads only files that end in `.tf`, so rename the file first.
          - Run both commands in A, and answer `yes`.
        solution:
          - {in: A, run: mv backend.tf.new backend.tf}
          - {in: A, run: terraform init -migrate-state, until: prompt}
          - *approve
        also:
          - name: copying without the question
            do: [{in: A, run: cp backend.tf.new backend.tf && terraform init -force-copy}]

      - id: join
        checks:
          - id: joined
            label: Bob has run `init` with the new backend
            missing: Bob still uses his own local state.
            file: {path: bob/.terraform/terraform.tfstate, contains: ['"s3"']}
          - {id: plan, label: A plan in B goes through, ran: {in: B, command: plan, exit: 0}}
          - {id: whole, label: The shared state still matches the cloud, cloud: *whole}
        notes:
          - if: [{ran: {in: B, command: [init, plan], exit: 0}}, {file: {path: bob/backend.tf.new}}, {file: {path: bob/backend.tf, exists: false}}]
            say: Terraform reads only files that end in `.tf`, so it has not seen `backend.tf.new`.
        hints:
          - Bob needs the same `backend.tf` and an `init`. He has nothing worth migrating.
          - "`init` offers to copy any `terraform.tfstate` that it finds. Move his away first, or answer `no`."
          - In B, run `mv terraform.tfstate old.json`, `mv backend.tf.new backend.tf`, `terraform init` and `terraform plan`.
        solution:
          - {in: B, run: mv terraform.tfstate old.json && mv backend.tf.new backend.tf && terraform init}
          - *bob-plans
        also:
          - name: declining the copy
            do:
              - &bob-inits {in: B, run: mv backend.tf.new backend.tf && terraform init, until: prompt}
              - *bob-declines
              - *bob-plans
        traps:
          - name: migrating Bob's state too
            fails: keep-the-good-state
            do: [*bob-inits, *bob-approves]

  - id: race
    files: *shared
    copies: *copies
    show_cloud: true
    setup: *seed
    never:
      - *keep-cache
      - *keep-alarm
    steps:
      - id: start
        checks:
          - label: Alice's apply waits at its prompt in A, with no lock
            running: {in: A, command: apply, flags: -lock=false, is: prompt}
        notes:
          - *too-early
          - if: {lock: {held_by: A}}
            say: That apply took the lock. Answer `no`, and run it again with `-lock=false`.
        hints:
          - Run `terraform apply -lock=false` in A, and do not answer it.
        solution:
          - {in: A, run: terraform apply -lock=false, until: prompt}

      - id: overwrite
        predictions:
          - id: last-writer
            ask: With no lock, Alice plans. Bob then applies, and saves the shared state. What will her apply do when she approves it?
            answer: "{{alice.exit}}"
            options:
              - {text: "Fail, as the state has changed", is: "1"}
              - Add her cache to Bob's state
              - {text: Write over Bob's state, is: "0"}
            why: She saves the whole state, as she read it plus her cache. Bob's alarm was not in what she read.
        checks:
          - {id: bob, label: Bob's apply succeeds, ran: {in: B, command: apply, exit: 0}}
          - {id: alice, label: Then Alice's succeeds, ran: {in: A, command: apply, exit: 0}}
          - {id: lost, label: The state and the cloud no longer agree, missing: Bob's apply must end first and Alice's last., cloud: {has: [cloud_cache.sessions], untracked: [cloud_alarm.errors]}}
        notes:
          - if: {cloud: {has: [cloud_cache.sessions], lacks: [cloud_alarm.errors]}}
            say: Alice finished before Bob. Retry the scene, and answer her last.
          - if: {cloud: {untracked: [cloud_cache.sessions]}}
            say: Bob saved last, so it is Alice's cache that was lost. The next steps need it the other way round. Retry the scene, and answer her last.
          - if: [{ran: {in: A, command: apply, exit: 1}}, {cloud: {lacks: [cloud_cache.sessions]}}]
            say: Alice's apply was cancelled. She must read the state before Bob saves his. If he has, retry the scene.
        hints:
          - Let Bob's apply finish before you go back to Alice.
          - Run `terraform apply -lock=false` in B and answer `yes`. Then type `yes` in A.
        solution:
          - {in: B, run: terraform apply -lock=false, until: prompt}
          - *bob-approves
          - *approve

      - id: exists
        predictions:
          - id: next-apply
            ask: An alarm is in the code and in the cloud, but not in the state. What will an apply do about it?
            answer: "{{ran.exit}}"
            options:
              - {text: Find it and take it back, is: "0"}
              - {text: "Try to create it, and fail", is: "1"}
              - Destroy it
            why: Terraform knows an object only through the state. Where names need not be unique, you would get a second one and no error.
        checks:
          - label: Bob's apply runs into the lost alarm
            ran: {command: apply, exit: 1, error: already exists}
        notes:
          - if: {cloud: *whole}
            say: You have mended it before seeing the symptom. Run `terraform state rm cloud_alarm.errors` to lose the alarm again, then apply.
        hints:
          - Copy Alice's file first. Without it, Bob's plan destroys her cache.
          - Run both commands in B, and answer `yes`.
        solution:
          - *merge
          - *bob-applies

      - id: import
        points: 2
        checks:
          - {id: whole, label: The state and the cloud agree again, cloud: *whole}
          - {id: plan, label: A plan in B goes through, ran: {in: B, command: plan, exit: 0}}
        cautions:
          - if:
              - cloud: *whole
              - ran: {in: B, command: plan, exit: 0}
              - shell: {run: &bob-has-cache 'grep -Eqs ''^[^#/]*resource[^a-z]+cloud_cache[^a-z]+sessions'' bob/*.tf', exit: 1}
            say: >-
              Bob's code still lacks Alice's cache, so his next apply would destroy it. A repair is
              done when the plan finds no changes. Merge her code, and plan again.
        notes:
          - if: {ran: {command: import, exit: 1, error: does not exist in the configuration}}
            say: An import needs the resource's code. Run it in B, with the address that is in `alarm.tf`.
          - if: [{ran: {command: import, exit: 1}}, {cloud: {untracked: [cloud_alarm.errors]}}]
            say: The address is the type and label in `alarm.tf`. The ID is the alarm's name alone, without its type.
          - if: [{ran: {command: [apply, plan], flags: -refresh-only}}, {cloud: {untracked: [cloud_alarm.errors]}}]
            say: A refresh looks only at what the state lists, so it cannot find the alarm.
        hints:
          - "`terraform -help` lists a command that puts an existing object into the state."
          - It is `terraform import ADDRESS ID`. The address is in `alarm.tf`, and `cloud list` shows the name.
          - In B, run `terraform import cloud_alarm.errors errors`, then `terraform plan`.
        solution:
          - *import
          - *bob-plans
        also:
          - name: importing without Alice's code
            cautioned: true
            do: [{in: B, run: rm cache.tf}, *import, *bob-plans]
          - name: an import block
            do:
              - write: bob/import.tf
                text: |
                  import {
                    to = cloud_alarm.errors
                    id = "errors"
                  }
              - *bob-applies
              - *bob-plans
        traps:
          - name: refreshing the state
            fails: whole
            do: [{in: B, run: terraform apply -refresh-only -auto-approve}, *bob-plans]
          - name: deleting the alarm to make room
            fails: keep-the-alarm
            do: [{in: B, run: cloud delete cloud_alarm.errors}]

  - id: state-rm
    files: [files, files-merged, files-shared, files-handover]
    copies: *copies
    show_cloud: true
    setup:
      - *init-alice
      - run: terraform -chdir=alice apply -auto-approve
      - *init-bob
    never:
      - id: keep-running
        if: {cloud: {lacks: [cloud_cache.sessions]}}
        why: The cache is destroyed. The other team needs it running. It should leave the state and stay in the cloud.
      - id: keep-watching
        if: {cloud: {lacks: [cloud_alarm.errors]}}
        why: The alarm is destroyed. The other team needs it running. It should leave the state and stay in the cloud.
    steps:
      - id: overlap
        predictions:
          - id: left
            ask: A state has three resources. Two `state rm` commands overlap with no lock, and each removes a different one. How many will be left?
            answer: "{{state.resources}}"
            options:
              - {text: One, is: "1"}
              - {text: Two, is: "2"}
              - {text: Three, is: "3"}
            why: Both commands succeed. Alice's write puts back the alarm that Bob removed.
        checks:
          - {id: raced, label: A `state rm` has run without the lock, ran: {command: state rm, flags: -lock=false, exit: 0}}
          - {id: listed, label: You have listed the state, ran: {command: [state list, show, state pull], exit: 0}}
          - {id: lost, label: Only one of the two removals has lasted, missing: The two commands have not overlapped., state: {has: [cloud_alarm.errors], lacks: [cloud_cache.sessions]}}
        notes:
          - if: {state: {lacks: [cloud_alarm.errors, cloud_cache.sessions]}}
            say: Both are gone, so the commands took turns. Retry the scene, and run `race.sh` once, with `-lock=false`.
          - if: {ran: {command: state rm, refused: true}}
            say: The lock refused Bob, so nothing was lost. Retry the scene, and give `race.sh` the flag `-lock=false`.
        hints:
          - Run both commands in B. The script plays both Alice and Bob.
        solution:
          - {in: B, run: bash race.sh terraform -lock=false}
          - *bob-lists
        traps:
          - name: one after the other
            fails: lost
            do:
              - {in: A, run: terraform state rm -lock=false cloud_cache.sessions}
              - {in: B, run: terraform state rm -lock=false cloud_alarm.errors}
              - *bob-lists
          - name: the same race with the lock
            fails: raced
            do: [{in: B, run: bash race.sh terraform}, *bob-lists]

      - id: finish
        checks:
          - {label: Only the network is in the state, state: {has: [cloud_network.shop], lacks: [cloud_alarm.errors, cloud_cache.sessions]}}
          - {label: The last removal took the lock, ran: {command: [state rm, apply], exit: 0, without: -lock=false}}
        questions:
          - id: unnoticed
            ask: A race has put the other team's alarm back in the state. Nobody notices, and Bob deletes its code. What will the next apply plan?
            options:
              - {text: "Nothing: the alarm is no longer in the code", why: It was still in the state. Terraform acts on the difference.}
              - {text: To remove the alarm from the state only, why: "That takes `state rm` or a `removed` block."}
              - {text: To destroy the other team's alarm, right: true, why: What is in the state and not in the code gets destroyed.}
        notes:
          - if: {ran: {command: state rm, flags: -lock=false, exit: 0}}
            say: That skipped the lock again. Put it back with `terraform import cloud_alarm.errors errors`, and remove it without the flag.
        hints:
          - The script printed Bob's command. Leave out the flag.
          - Run `terraform state rm cloud_alarm.errors` in B.
        solution:
          - {in: B, run: terraform state rm cloud_alarm.errors}
        also:
          - name: a removed block
            do:
              - {in: B, run: rm cache.tf}
              - write: bob/alarm.tf
                text: |
                  removed {
                    from = cloud_alarm.errors
                    lifecycle {
                      destroy = false
                    }
                  }
              - *bob-applies
        traps:
          - name: deleting the code and applying
            fails: keep-watching
            do: [{in: B, run: rm alarm.tf cache.tf}, *bob-applies]

  - id: keep-both
    files: *shared
    copies: *copies
    show_cloud: true
    setup: *seed
    never:
      - *keep-cache
      - *keep-alarm
      - id: keep-locking
        if: {ran: {command: apply, flags: -lock=false, exit: 0, before: {status: held}}}
        why: That wrote the state while another run held the lock. It is the same race, and the holder will write over your change.
      - use: keep-lock
        why: You took the lock from a holder that is alive. It carries on, and the race is back.
    steps:
      - id: queue
        checks:
          - *alice-holds
          - {label: Bob's apply waits for the lock in B, running: {in: B, command: apply, is: waiting_for_lock}}
        cautions: [*killed]
        notes:
          - *too-early
          - if: {ran: {in: B, refused: true, queued: false}}
            say: Bob was refused at once. Tell his apply how long it may wait.
          - if: {lock: {held_by: B, holder: prompt}}
            say: Bob got the lock first. Answer `no` in B, and start with Alice.
        hints:
          - One flag makes a command wait for the lock. `terraform apply -help` has it.
          - Run `terraform apply` in A and leave it. Run `terraform apply -lock-timeout=10m` in B.
        solution:
          - *hold
          - {in: B, run: terraform apply -lock-timeout=10m, until: waiting_for_lock}
        traps:
          - name: going round the lock
            fails: keep-locking
            do: [*hold, {in: B, run: terraform apply -auto-approve -lock=false}]

      - id: read
        checks:
          - {label: Alice's cache is in the state, state: {has: [cloud_cache.sessions]}}
          - {label: Bob's plan waits at its prompt in B, lock: {held_by: B, holder: prompt}}
        questions:
          - id: why-destroy
            ask: Bob waited for the lock while Alice added a cache. His plan now destroys that cache. Why?
            options:
              - {text: He read the state before Alice saved it, why: Then he would know nothing of the cache. A waiter reads the state after it gets the lock.}
              - {text: The cache is in the state and not in his code, right: true, why: "To Terraform, that means that he wants it gone."}
              - {text: The lock timed out and let him through, why: A time-out ends in a refusal. It never takes the lock from a holder.}
        cautions: [*killed]
        notes:
          - if: [{ran: {in: A, command: apply, exit: 1}}, {cloud: {lacks: [cloud_cache.sessions]}}]
            say: Alice's apply was cancelled. Answer `no` in B, apply in A, then run `terraform apply` in B again.
          - if: {ran: {in: B, command: apply, exit: 1}}
            say: Bob's apply has ended. Once Alice's is done, run `terraform apply` in B and leave its question open.
        hints:
          - Type `yes` in A, and watch B. It may take 16 seconds to notice.
        solution:
          - *approve
          - {in: B, until: prompt}

      - id: merge
        points: 2
        checks:
          - {id: whole, label: "The cache and the alarm are in the cloud and in the state", cloud: *whole}
          - id: bob-code
            label: Bob's code has Alice's cache
            missing: Without it, his next apply destroys the cache.
            shell: *bob-has-cache
          - id: code
            label: Alice's code has Bob's alarm
            missing: Without it, her next apply destroys the alarm.
            shell: 'grep -Eqs ''^[^#/]*resource[^a-z]+cloud_alarm[^a-z]+errors'' alice/*.tf'
          - {id: alice, label: A plan or an apply in A goes through, ran: {in: A, command: [plan, apply], exit: 0}}
        cautions:
          - if: {ran: {command: apply, flags: -target, exit: 0}}
            say: >-
              `-target` hid the destroy from one plan, and left it there for the next apply to make.
              It is for emergencies. Merge your colleague's code first, and apply the whole plan.
        notes:
          - if: {ran: {in: A, refused: true}}
            say: Bob's apply holds the lock until its question is answered. Answer `no` in B.
        hints:
          - This plan is wrong because Bob's code is out of date. So is Alice's, once he has applied.
          - Answer `no`. Each of them needs the other's code before their next apply.
          - In B, type `no`, then run `cp ../alice/cache.tf .` and `terraform apply`. In A, run `cp ../bob/alarm.tf .` and `terraform plan`.
        solution:
          - *bob-declines
          - *merge
          - {in: B, run: terraform apply -auto-approve -lock-timeout=10m}
          - *merge-back
        also:
          - name: merging into main.tf
            do:
              - *bob-declines
              - {in: B, run: cat ../alice/cache.tf >> main.tf && terraform apply -auto-approve}
              - {in: A, run: cat ../bob/alarm.tf >> main.tf && terraform plan}
          - name: -target, and a merge afterwards
            cautioned: true
            do:
              - *bob-declines
              - &target {in: B, run: terraform apply -auto-approve -target=cloud_alarm.errors}
              - *merge
              - *merge-back
        traps:
          - name: -target in place of a merge
            fails: bob-code
            do: [*bob-declines, *target, *merge-back]
          - name: an empty file for Alice
            fails: code
            do: [*bob-declines, *merge, *bob-applies, {in: A, run: touch alarm.tf && terraform plan}]
          - name: trusting the lock and approving
            fails: keep-the-cache
            do: [*bob-approves]
          - name: leaving Alice's code behind
            fails: keep-the-alarm
            do: [*bob-declines, *merge, *bob-applies, {in: A, run: terraform apply -auto-approve}]

      - id: judgement
        questions:
          - id: alone
            ask: You try out a module alone, in a sandbox that you will destroy tonight. What is enough?
            options:
              - {text: A local state, right: true, why: "One writer, and nothing to keep. Move it when a second person or a second week arrives."}
              - {text: A local state committed to Git, why: "It gains you nothing, and any secret in the state stays in the history."}
              - {text: Nothing less than a pipeline, why: "There is nobody to race, and nobody to review it."}
          - id: pair
            ask: Two engineers change a staging system from their laptops. They have no CI. What do they need today?
            options:
              - {text: "A state each, and a message in chat before every apply", why: Two states diverge even when the applies take turns.}
              - {text: A shared backend that locks, right: true, why: "One state and one writer at a time. They must still pull before they apply."}
              - {text: "The state in Git, with a rule to pull first", why: Bob pulled first. Alice had not pushed yet.}
          - id: team
            ask: Twelve engineers share a locked production state. Their applies keep undoing each other's work. What mends that?
            options:
              - {text: A longer `-lock-timeout` for everyone, why: "They would wait longer, and then apply the same old code."}
              - {text: A pipeline that applies only from main, right: true, why: The lock gives one writer at a time. The pipeline gives them one version of the code.}
              - {text: "A workspace for each engineer, all on production", why: "That is twelve private states for one cloud, each with its own lock."}
        hints:
          - Ask how many states there are, how many writers, and how many versions of the code.
