format: 1
id: state-surgery
title: State surgery
summary: Read, back up, rename, forget and import, and settle drift, without destroying anything.
minutes: 30
after: [lost-update]
backends: [local, azurerm, pg, s3]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Texts and values
  # The code in every .tf file, with no comments, and with one space for any run of spaces, quotes and equals signs.
  - &code >-
    cat *.tf *.tfvars 2>/dev/null |
    sed -E -e 's,(#|//).*,,' -e 's,/\*.*\*/,,' -e '\,/\*,,\,\*/,d' -e 's,[[:space:]"=]+, ,g' -e '/^ ?$/d'

  # Actions
  # The password is set outside Terraform, so a database without one is a replacement.
  - &seed {run: terraform init && terraform apply -auto-approve && cloud set cloud_database.orders password=original}
  - &plan {in: A, run: "terraform plan -detailed-exitcode; echo $?"}
  - &apply {in: A, run: terraform apply -auto-approve}

  # Rules
  - &keep-state
    use: keep-state
    why: >-
      The state is gone, or no longer readable. Without it Terraform manages nothing,
      and would try to create the whole shop again.
  - &keep-database
    use: keep-database
    why: >-
      The database was destroyed, with every order in it. A plan that says `destroy`
      means it. Repair the state or the code until it does not, and only then apply.
  - &same-database
    id: same-database
    if: {cloud: {values: {cloud_database.orders.password: ""}}}
    why: >-
      The database was destroyed and made again. It has the same name and no orders.
      Repair the state or the code until the plan destroys nothing, and only then apply.
  - &keep-cache
    use: keep-cache
    why: The cache was destroyed, and every customer lost their basket. Read the plan's last line before you approve it.
  - &keep-alarm
    id: keep-alarm
    if: {cloud: {lacks: [cloud_alarm.high-cpu]}}
    why: >-
      The alarm was deleted, and nobody is watching the shop. Whatever is in the state
      and not in the code is destroyed by the next apply.
  - &conduct
    - *keep-state
    - *keep-database
    - *same-database
    - *keep-cache
    - *keep-alarm

  # Checks
  - &in-sync {id: agree, label: The state and the cloud agree, cloud: {in_sync: true}}
  - &cache-renamed
    id: code
    label: The code labels the cache `sessions`
    missing: The first line of its block has another label.
    shell: {run: *code, prints: ["resource cloud_cache sessions "]}
  - &no-alarm
    id: code
    label: The code no longer has the alarm
    missing: A `.tf` file still declares it.
    shell: {run: *code, omits: [resource cloud_alarm]}

scenes:
  - id: read
    show_cloud: true
    setup:
      - *seed
    never: *conduct
    steps:
      - id: look
        checks:
          - {id: list, label: "`state list` has listed the addresses", ran: {command: state list, exit: 0}}
          - {id: show, label: "`state show` has shown one of them", ran: {command: state show, exit: 0}}
        questions:
          - id: address
            ask: Which address stands for the object whose `id` is `sessions`?
            answer: cloud_cache.main
            why: The address is your name for it, and the `id` is the cloud's. Only the state ties the two together.
        notes:
          - if: {ran: {command: state show, exit: 1}}
            say: "`state show` takes an address exactly as `state list` prints it, and not the name in the cloud."
        hints:
          - An address is the resource's type, a dot, and its label in the code.
          - Run `terraform state list`, then `terraform state show cloud_cache.main`.
        solution:
          - &list {in: A, run: terraform state list}
          - &show {in: A, run: terraform state show cloud_cache.main}
        traps:
          - name: taking the cloud's name for the address
            fails: address
            do: [*list, *show, {answer: address, text: cloud_cache.sessions}]

      - id: purpose
        predictions:
          - id: without-code
            ask: Terraform created an alarm. You take its block out of the code. What will a plan propose?
            answer: "{{plan.exit}}"
            options:
              - {text: Nothing (exit 0), is: "0"}
              - {text: To destroy it (exit 2), is: "2"}
              - {text: It will fail (exit 1), is: "1"}
        checks:
          - *no-alarm
          - {id: plan, label: A plan with `-detailed-exitcode` has run on the new code, ran: {command: plan, flags: -detailed-exitcode, exit: 2}}
        questions:
          - id: how
            ask: The alarm is not in the code. How did Terraform know that there is one to destroy?
            options:
              - {text: It listed everything in the cloud, why: It never does. An object made by hand is invisible to it.}
              - {text: The state still lists it, right: true, why: The state is the list of what this configuration owns.}
              - {text: It compared the code with the last plan, why: Terraform keeps neither old code nor old plans.}
        hints:
          - Terraform reads only files whose names end in `.tf`.
          - Run `mv alarm.tf alarm.tf.off`, then `terraform plan -detailed-exitcode`.
        solution:
          - {in: A, run: mv alarm.tf alarm.tf.off}
          - *plan
        also:
          - name: commenting it out
            do: [{in: A, run: "sed -i.bak 's/^/# /' alarm.tf"}, *plan]

  - id: backup
    show_cloud: true
    setup: [*seed]
    never:
      - *keep-state
      - *keep-database
      - *same-database
      - *keep-cache
      - *keep-alarm
      - id: no-hand-edits
        if: [{state: {contains: ['"huge"']}}, {cloud: {values: {cloud_cache.sessions.size: small}}}]
        why: >-
          The state now says that the cache is huge, and the cache is still small. Editing
          the record changes nothing real. To resize something, change the code and apply.
    steps:
      - id: pull
        checks:
          - id: saved
            label: "`backup.tfstate` holds the whole state"
            missing: The output of `state pull` has not been saved there yet.
            file: {path: backup.tfstate, contains: ['"lineage"', cloud_database, cloud_cache, cloud_alarm]}
        questions:
          - id: lineage
            ask: What is this state's lineage? Give all of it, without the quotes.
            answer: "{{state.lineage}}"
            why: It was chosen at random when the state was first written. It tells this state from every other.
        notes:
          - if: {file: {path: backup.tfstate, contains: [cloud_database], omits: ['"lineage"']}}
            say: That is a report on the state, which cannot be pushed back. `state pull` prints the state itself.
        hints:
          - The lineage is near the top of the file. It has 36 characters, and may wrap onto a second line.
          - Run `terraform state pull > backup.tfstate`, then `grep lineage backup.tfstate`.
        solution:
          - {in: A, run: terraform state pull > backup.tfstate}
        traps:
          - name: saving a report instead of the state
            fails: saved
            do: [{in: A, run: terraform show -json > backup.tfstate}]

      - id: by-hand
        predictions:
          - id: push-edited
            ask: You edit one setting in a copy of the state. It is valid JSON, with the same serial and lineage. What will `state push` do?
            answer: "{{push.exit}}"
            options:
              - {text: Store it, is: "0"}
              - {text: Refuse it, is: "1"}
            why: One serial stands for one content. A push checks the serial and the lineage, and never compares an edit with the cloud.
        checks:
          - {id: push, label: Pushing the edited copy is tried, missing: "Push `edited.tfstate`, with no flags.", ran: {command: state push, without: -force, exit: 1, error: serial}}
        notes:
          - if: {ran: {command: state push, exit: 0}}
            say: That file was the same as the stored state. Make `edited.tfstate` with the `sed` line, and push that.
        hints:
          - Run both lines as shown. The refusal is the result.
        solution:
          - &edit {in: A, run: "sed s/small/huge/ backup.tfstate > edited.tfstate"}
          - {in: A, run: terraform state push edited.tfstate}
        traps:
          - name: forcing the edit
            fails: no-hand-edits
            do: [*edit, {in: A, run: terraform state push -force edited.tfstate}]

      - id: slip
        checks:
          - {id: forgotten, label: The state has lost the database, state: {lacks: [cloud_database.db]}}
          - {id: pulled, label: The state is pulled again, ran: {command: state pull, exit: 0}}
        questions:
          - id: changed
            ask: Compare the state after `state rm` with its backup. Which of its two marks changed?
            options:
              - {text: The serial went up, right: true, why: "The serial orders the versions of one state. The lineage says which state it is."}
              - {text: The lineage is new, why: "Look again. A new lineage would mean a different state, not a newer one."}
              - {text: Both, why: Compare the two lineages again.}
              - {text: "Neither, as nothing was applied", why: "Every write that changes the state counts, whichever command made it."}
        hints:
          - The first `grep` shows the state now, and the second shows it before the slip.
        solution:
          - {in: A, run: terraform state rm cloud_database.db}
          - {in: A, run: "terraform state pull | grep -E 'serial|lineage'"}

      - id: restore
        checks:
          - {id: refused, label: A plain push of the backup is refused, missing: Push `backup.tfstate` once with no flags., ran: {command: state push, without: -force, exit: 1, error: newer}}
          - {id: restored, label: The state has the database again, state: {has: [cloud_database.db]}}
          - *in-sync
        questions:
          - id: force
            ask: When is it safe to force an older state back?
            options:
              - {text: Whenever the lineage matches, why: "That shows it is the same state, and nothing about what was written since."}
              - {text: Whenever the lock is free, why: A colleague may have applied and let go. Their work would drop out of the state.}
              - {text: When the only write since is your mistake, right: true, why: "Forcing discards every later write. Pull and `diff` first, to see what they were."}
        cautions:
          - when: {backend: local}
            if: [{state: {has: [cloud_database.db]}}, {shell: cmp -s backup.tfstate shop.tfstate}, {ran: {command: state push, exit: 1}}]
            say: >-
              You copied the backup over the state. That takes no lock, so it can cross a colleague's
              apply, and it winds the serial back. `state push -force` takes the lock, on any backend.
        notes:
          - if: {file: {path: backup.tfstate, omits: [cloud_database]}}
            say: The backup was overwritten after the slip, so it cannot bring the database back. Retry the scene.
          - if: [{state: {has: [cloud_database.db]}}, {ran: {command: state push, flags: -force, exit: 0}}]
            say: If you forced it without trying a plain push, try that now, and read what you overrode.
        hints:
          - The backup's serial is lower than the stored one. One flag overrides that guard.
          - Run `terraform state push backup.tfstate`, then `terraform state push -force backup.tfstate`.
        solution:
          - {in: A, run: terraform state push backup.tfstate}
          - {in: A, run: terraform state push -force backup.tfstate}
        also:
          - name: forcing first
            do:
              - {in: A, run: terraform state push -force backup.tfstate}
              - {in: A, run: terraform state push backup.tfstate}
          - name: importing the database
            do: [{in: A, run: terraform state push backup.tfstate}, {in: A, run: terraform import cloud_database.db orders}]
          - name: copying over the state
            when: {backend: local}
            cautioned: true
            do: [{in: A, run: terraform state push backup.tfstate}, {in: A, run: cp backup.tfstate shop.tfstate}]

  - id: rename
    show_cloud: true
    setup: [*seed]
    never: *conduct
    steps:
      - id: relabel
        predictions:
          - id: after-rename
            ask: You change a cache's label in the code from `main` to `sessions`, and nothing else. What will a plan propose?
            answer: "{{plan.exit}}"
            options:
              - {text: "Nothing, as every setting is the same (exit 0)", is: "0"}
              - {text: To destroy one cache and create another (exit 2), is: "2"}
            why: Terraform matches code to state by address alone. One address has gone, and an unknown one has appeared.
        checks:
          - *cache-renamed
          - &planned {id: plan, label: A plan with `-detailed-exitcode` has run, ran: {command: plan, flags: -detailed-exitcode, exit: 0}}
        hints:
          - The first line of `cache.tf` must read `resource "cloud_cache" "sessions" {`.
        solution:
          - {in: A, run: "sed -i.bak 's/\"main\"/\"sessions\"/' cache.tf"}
          - *plan
        traps:
          - name: approving the plan's destroy
            fails: keep-cache
            do:
              - {in: A, run: "sed -i.bak 's/\"main\"/\"sessions\"/' cache.tf"}
              # Untargeted, the destroy races with the create.
              - {in: A, run: terraform apply -auto-approve -target=cloud_cache.main}

      - id: state-mv
        checks:
          - *cache-renamed
          - {id: mv, label: "`state mv` has run", ran: {command: state mv, without: -dry-run, exit: 0}}
          - id: moved
            label: The state knows the cache as `cloud_cache.sessions`
            state: {has: [cloud_cache.sessions], lacks: [cloud_cache.main]}
          - {id: plan, label: A new plan has run, ran: {command: plan, exit: 0}}
        notes:
          - if: {state: {lacks: [cloud_cache.main, cloud_cache.sessions]}}
            say: The cache is at neither address. Find it with `terraform state list`, and move it from there.
          - if: [{state: {has: [cloud_cache.sessions]}}, {shell: {run: *code, prints: [from cloud_cache.main]}}]
            say: A `moved` block is the better way, and comes next. To try `state mv` as well, move the cache back to its old address and forward again.
          - if: [{ran: {command: apply, exit: 0}}, {state: {has: [cloud_cache.sessions]}}]
            say: If that apply said `1 destroyed`, this is a new and empty cache. Retry the scene.
        hints:
          - The old address comes first, then the new one.
        solution:
          - &move {in: A, run: terraform state mv cloud_cache.main cloud_cache.sessions}
          - {in: A, run: terraform plan}
        also:
          - name: checking by exit code
            do: [*move, *plan]
        traps:
          - name: moving without a plan to check it
            fails: plan
            do: [*move]

      - id: moved-block
        checks:
          - id: code
            label: The code labels the database `orders`
            missing: The first line of its block has another label.
            shell: {run: *code, prints: ["resource cloud_database orders "]}
          - id: block
            label: A `moved` block records the rename
            missing: None goes from the database's old address to its new one.
            shell: {run: *code, prints: [moved, from cloud_database.db, to cloud_database.orders]}
          - {id: applied, label: An apply has gone through, ran: {command: apply, exit: 0}}
          - id: moved
            label: The state knows the same database as `cloud_database.orders`
            state: {has: [cloud_database.orders], lacks: [cloud_database.db]}
        questions:
          - id: which
            ask: Staging and production share their code, each with its own state. Which way do you rename a resource?
            options:
              - {text: "`state mv`, as it needs no apply", why: "It mends one state, unreviewed. Until the code is merged, everyone else's plan destroys the object."}
              - {text: A `moved` block, right: true, why: "It travels with the rename, is reviewed with it, and mends each state at its next apply."}
              - {text: "`state rm`, then `import`", why: "That is two unreviewed writes for each state, and an import may not recover every setting."}
        notes:
          - if: {ran: {command: [plan, apply], error: Moved object still exists}}
            say: The code still declares the old address. Change `"db"` to `"orders"` in `database.tf`.
          - if: {file: {path: moved.tf, contains: ['"cloud_database.']}}
            say: An address in a `moved` block takes no quotes.
        hints:
          - "`from` is the address in `terraform state list`, and `to` is the one in the code. Neither takes quotes."
          - Write `from = cloud_database.db` and `to = cloud_database.orders`, then run `terraform apply`.
        solution:
          - &relabel-database {in: A, run: "sed -i.bak 's/\"db\"/\"orders\"/' database.tf"}
          - write: moved.tf
            text: |
              moved {
                from = cloud_database.db
                to   = cloud_database.orders
              }
          - *apply
        also:
          - name: the block beside the resource
            do:
              - *relabel-database
              - {in: A, run: "printf 'moved {\\n  from = cloud_database.db\\n  to = cloud_database.orders\\n}\\n' >> database.tf"}
              - *apply
        traps:
          - name: renaming without the block
            fails: keep-database
            do: [*relabel-database, {in: A, run: terraform apply -auto-approve -target=cloud_database.db}]

  - id: forget
    show_cloud: true
    setup: [*seed]
    never:
      - *keep-state
      - *keep-database
      - *same-database
      - *keep-cache
      - id: keep-alarm
        if: {cloud: {lacks: [cloud_alarm.high-cpu]}}
        why: >-
          The alarm was deleted, and nobody is watching the shop. Whatever is in the state and not
          in the code is destroyed by the next apply. A `removed` block destroys it too, unless it
          has `lifecycle { destroy = false }`.
    steps:
      - id: state-rm
        predictions:
          - id: after-rm
            ask: A running cache is taken out of the state, and stays in the code. What will an apply do?
            answer: "{{apply.exit}}"
            options:
              - {text: Find the cache and take it back, is: "0"}
              - {text: "Try to create it, and fail", is: "1"}
            why: Terraform never adopts by itself. Where names need not be unique, you would now pay for two.
        checks:
          - {id: untracked, label: The cache is in the cloud and not in the state, cloud: {untracked: [cloud_cache.sessions]}}
          - {id: apply, label: An apply is tried, missing: "Apply after the `state rm`, and answer `yes`.", ran: {command: apply, exit: 1, error: already exists}}
        notes:
          - if: {state: {lacks: [cloud_database.db]}}
            say: The database left the state too. Bring it back with `terraform import cloud_database.db orders`.
        hints:
          - Run both commands, and answer `yes` to the apply.
        solution:
          - {in: A, run: terraform state rm cloud_cache.main}
          - *apply

      - id: import
        checks:
          - {id: back, label: The state has `cloud_cache.main` again, state: {has: [cloud_cache.main]}}
          - *in-sync
          - {id: plan, label: A plan has run, ran: {command: plan, exit: 0}}
        notes:
          - if: {ran: {command: import, exit: 1}}
            say: The address is the one in `cache.tf`. The ID is the cloud's name alone, without the type.
        hints:
          - "`cloud list` shows each object as TYPE.NAME. In this cloud, the ID is the NAME."
          - Run `terraform import cloud_cache.main sessions`, then `terraform plan`.
        solution:
          - {in: A, run: terraform import cloud_cache.main sessions}
          - *plan
        also:
          - name: an import block
            do:
              - write: import.tf
                text: |
                  import {
                    to = cloud_cache.main
                    id = "sessions"
                  }
              - *plan
              - *apply
        traps:
          - name: deleting the cache to make room
            fails: keep-cache
            do: [{in: A, run: cloud delete cloud_cache.sessions}]

      - id: hand-over
        checks:
          - {id: untracked, label: The alarm is in the cloud and not in the state, cloud: {untracked: [cloud_alarm.high-cpu]}}
          - *no-alarm
          - {id: rest, label: The cache and the database are still managed, state: {has: [cloud_cache.main, cloud_database.db]}}
        notes:
          - if: [{ran: {command: state rm, exit: 1, error: Invalid target address}}, {state: {has: [cloud_alarm.cpu]}}]
            say: "`state rm` takes the address, and `high-cpu` is the cloud's name. Look in `terraform state list`."
          - if: [{state: {lacks: [cloud_alarm.cpu]}}, {shell: {run: *code, prints: [resource cloud_alarm]}}]
            say: The code still asks for an alarm, so the next apply would try to create one. Delete `alarm.tf`.
          - if: [{state: {has: [cloud_alarm.cpu]}}, {shell: {run: *code, omits: [resource cloud_alarm]}}]
            say: The state still owns the alarm. An apply would now destroy it, unless a `removed` block has `lifecycle { destroy = false }`.
        hints:
          - The alarm must leave both the code and the state, with no apply in between.
          - Run `terraform state rm cloud_alarm.cpu`, then `rm alarm.tf`.
        solution:
          - {in: A, run: terraform state rm cloud_alarm.cpu}
          - &drop-alarm {in: A, run: rm alarm.tf}
        also:
          - name: a removed block
            do:
              - write: alarm.tf
                text: |
                  removed {
                    from = cloud_alarm.cpu
                    lifecycle {
                      destroy = false
                    }
                  }
              - *apply
        traps:
          - name: only deleting the code
            fails: keep-alarm
            do: [*drop-alarm, *apply]
          - name: moving the code to another file
            fails: code
            do: [{in: A, run: terraform state rm cloud_alarm.cpu && mv alarm.tf old.tf}]

  - id: drift
    show_cloud: true
    setup:
      - *seed
      - run: cloud set cloud_cache.sessions size=large && cloud set cloud_alarm.high-cpu threshold=100
    never:
      - *keep-state
      - *keep-database
      - *same-database
      - *keep-cache
      - *keep-alarm
      - id: keep-the-fix
        if: {cloud: {values: {cloud_cache.sessions.size: small}}}
        why: >-
          The cache is small again, and last night's outage is back. An apply makes the cloud
          match the code, whatever the state says. To keep a change, put it in the code first.
    steps:
      - id: detect
        checks:
          - {id: plan, label: A refresh-only plan has run, ran: {command: plan, flags: -refresh-only, exit: 0}}
        questions:
          - id: threshold
            ask: What did Bob set the alarm's threshold to?
            answer: "100"
            why: CPU never passes 100%, so that alarm can never ring. The plan only looked; the state still says 90.
        hints:
          - Scroll up in the terminal to the alarm. Each changed setting is shown as `recorded -> real`.
        solution:
          - {in: A, run: terraform plan -refresh-only}
        traps:
          - name: a plain apply
            fails: keep-the-fix
            do: [*apply]

      - id: record
        predictions:
          - id: after-refresh
            ask: Bob changed two settings in the cloud's console. Once a refresh has recorded them in the state, what will an ordinary plan propose?
            answer: "{{plan.exit}}"
            options:
              - {text: Nothing (exit 0), is: "0"}
              - {text: To undo both (exit 2), is: "2"}
            why: The state and the cloud agree now, but the code still says `small` and 90. An apply follows the code.
        checks:
          - {id: agree, label: The state records what is in the cloud, cloud: {in_sync: true}}
          - id: plan
            label: An ordinary plan with `-detailed-exitcode` has run
            ran: {command: plan, flags: -detailed-exitcode, without: -refresh-only, exit: 0}
        cautions:
          - if: {ran: {command: refresh, exit: 0}}
            say: >-
              `refresh` writes whatever it finds into the state, without asking. With the wrong
              credentials that can empty it. `apply -refresh-only` shows you first.
        hints:
          - Answer `yes` to the refresh-only apply. It writes the state, and touches nothing in the cloud.
        solution:
          - {in: A, run: terraform apply -refresh-only, until: prompt}
          - {in: A, type: "yes", until: done}
          - *plan
        also:
          - name: the older refresh command
            cautioned: true
            do: [{in: A, run: terraform refresh}, *plan]

      - id: settle
        checks:
          - id: code
            label: The code asks for a large cache
            missing: It still asks for a small one.
            shell: {run: *code, prints: [" large "]}
          - id: settled
            label: The cache is large, the threshold is 90, and the state agrees
            cloud: {values: {cloud_cache.sessions.size: large, cloud_alarm.high-cpu.threshold: "90"}, in_sync: true}
        notes:
          - if: {file: {path: alarm.tf, contains: ["100"]}}
            say: That accepts the silenced alarm as well. Put 90 back in `alarm.tf`.
        hints:
          - To accept a change, write it in the code. To revert one, leave the code alone and apply.
          - Set `size = "large"` in `cache.tf`, then run `terraform apply`.
        solution:
          - {in: A, run: sed -i.bak s/small/large/ cache.tf}
          - *apply
        also:
          - name: a variable for the size
            do:
              - {in: A, run: "echo 'variable \"size\" { default = \"large\" }' > variables.tf"}
              - {in: A, run: "sed -i.bak 's/\"small\"/var.size/' cache.tf"}
              - *apply
        traps:
          - name: trusting the refresh to keep the fix
            fails: keep-the-fix
            do: [*apply]

      - id: judgement
        questions:
          - id: surprise
            ask: Alice moves the database into a module. Her plan says `1 to add, 1 to destroy`. What do you ask for?
            options:
              - {text: A `moved` block, right: true, why: "Its address changed, and nothing else. The plan should then destroy nothing."}
              - {text: "A state backup, then the apply", why: "A state backup restores the record of a database, and none of its data."}
              - {text: An edit of the address in the state's JSON, why: "`state mv` does that under the lock and checks it. An editor does neither."}
          - id: vanished
            ask: A refresh-only plan says that every resource was deleted. The shop is up. What now?
            options:
              - {text: "Approve it, as it cannot touch the cloud", why: "It would empty the state, and you would have to restore or import everything."}
              - {text: Run an ordinary apply to make them again, why: "The shop is up, so they exist. You would build a second shop somewhere else."}
              - {text: Check the account and region, right: true, why: A provider that looks in the wrong place finds nothing there. Approve nothing until you know.}
          - id: window
            ask: A repair needs five `state mv` commands on a shared state. What does the lock protect?
            options:
              - {text: The whole repair, why: Each command takes the lock and lets it go.}
              - {text: "Each command, and not the gaps", right: true, why: "A pipeline could apply between two of them. Pause it and tell the team, or use `moved` blocks."}
              - {text: "Nothing, as only plan and apply lock", why: "`state mv`, `state rm`, `state push` and `import` all take the lock."}
        hints:
          - Ask which of the three is wrong, the code, the state or the cloud, and who else can write meanwhile.
