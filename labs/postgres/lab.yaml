format: 1
id: postgres
title: State in Postgres
summary: Bootstrap a state database, migrate a state into it, and find out who holds its lock.
minutes: 30
after: [locking]
backends: [pg]
rules: ../rules.yaml

define:
  # Where parts apply
  - &terraform {tool: terraform}
  - &tofu {tool: tofu}

  # Texts and values
  - &shop [cloud_database.orders, cloud_cache.sessions]
  - &alice-holds {held_by: A}

  # Actions
  - &init {in: A, run: terraform init}
  - &yes {in: A, type: "yes", until: done}
  - &plan {in: A, run: terraform plan}
  - &bob-plans {in: B, run: terraform plan}
  - &save-plan {in: B, run: terraform plan -no-color | tee plan.txt}
  - &hold {in: A, run: terraform apply -var cache_size=large, until: prompt}
  - &cut {in: B, run: "psql -c \"select pg_terminate_backend(pid) from pg_locks where objid = 1\""}

  # Rules
  - &keep-state
    use: keep-state
    why: >-
      That row was the shop's state, and the table keeps no earlier versions.
      Only a backup of the database could bring it back.

  # Checks
  - &migrated
    id: shared
    label: The state in Postgres has the shop's database and cache
    state: {of: shared, has: *shop}

  # Notes and cautions
  - &let-go
    if: {lock: {status: free}}
    say: Alice has let go. Run `terraform apply -var cache_size=medium` in A, and leave it at its prompt.
  - &killed-alice
    if: {ran: {in: A, signal: KILL}}
    say: >-
      You killed Alice's apply. In mid-apply, that loses the record of what it has made.
      Ask a live holder to stop, or wait for it.
  - &coloured-plan
    if: {file: {path: blog/plan.txt, contains: ["\e[0m"]}}
    say: "`plan.txt` is full of colour codes. Save the plan again with `-no-color`."

scenes:
  - id: bootstrap
    files: [files-bootstrap]
    states: [{backend: local}]
    show_cloud: true
    steps:
      - id: create
        checks:
          - label: The database exists, and a local state records it
            state: {has: [cloud_database.tfstate]}
        notes:
          - if: {cloud: {untracked: [cloud_database.tfstate]}}
            say: The database is in the cloud and in no state. Adopt it with `terraform import cloud_database.tfstate tfstate`, then apply.
        hints:
          - A new folder needs `init` before `apply`.
          - Run `terraform init`, then `terraform apply`, and answer `yes`.
        solution:
          - *init
          - {in: A, run: terraform apply, until: prompt}
          - *yes
        also:
          - name: importing one that was made in the console
            do:
              - &console {in: A, run: cloud create cloud_database.tfstate size=small}
              - *init
              - {in: A, run: terraform import cloud_database.tfstate tfstate}
        traps:
          - name: making it in the console
            fails: state
            do: [*console]

      - id: password
        checks:
          - label: The local state records the database as `main.tf` describes it
            missing: apply `main.tf` as it was given, or retry the scene
            state: {has: [cloud_database.tfstate], contains: ["d9d009db03"]}
        questions:
          - id: admin-password
            ask: What is the password of the database that the bootstrap stack made?
            answer: "d9d009db03"
            why: "`sensitive` hides a value on the screen. The state has it in clear."
          - id: where
            ask: A bootstrap stack makes the database that holds every other state. Where should its own state live?
            options:
              - {text: "In the database that it made, beside the other states", why: "On the day that database is broken, you lose the state that you need to mend it."}
              - {text: "Outside it, backed up where few can read it", right: true, why: "It seldom changes, it must outlast the database, and it holds the password to every other state."}
              - {text: "In Git, beside its code", why: "Every clone would hold the password, for ever."}
        hints:
          - The state is a JSON file in this folder.
          - Run `grep password terraform.tfstate`.
        solution: [{in: A, run: grep password terraform.tfstate}]

  - id: backend-block
    files: [files-block]
    steps:
      - id: resource
        predictions:
          - id: resource-in-block
            ask: A backend block takes its `conn_str` from a resource in the same stack. What will `terraform init` do?
            answer: "{{ran.exit}}"
            options:
              - {text: "Succeed, and connect after the first apply", is: "0"}
              - {text: Fail, is: "1"}
            why: A resource's values are in the state, and this block says where the state is. It has to be read first.
        checks:
          - when: *terraform
            label: "`init` has met the reference to a resource"
            missing: run it with Bob's block in `backend.tf`
            ran: {command: init, exit: 1, error: Variables not allowed}
          - when: *tofu
            label: "`init` has met the reference to a resource"
            missing: run it with Bob's block in `backend.tf`
            ran: {command: init, exit: 1, error: static context}
        notes:
          - if: {file: {path: backend.tf, omits: [terraform_data.database]}}
            say: This step needs `conn_str = terraform_data.database.output` in the block. Put it back, or retry the scene.
        hints:
          - Leave `backend.tf` as it is, and run `terraform init`.
        solution: [*init]

      - id: variable
        predictions:
          # Terraform's last error, which is still on the screen, would answer it.
          - id: variable-in-block
            when: *tofu
            ask: A backend block takes its `conn_str` from an input variable. What will `terraform init` do?
            answer: "{{ran.exit}}"
            options:
              - {text: Succeed, is: "0"}
              - {text: Fail, is: "1"}
            why: The tools differ here. OpenTofu works out variables and locals before it opens the backend, and Terraform does not.
        checks:
          - label: "`backend.tf` refers to `var.conn_str`"
            missing: it has another block now
            file: {path: backend.tf, contains: [var.conn_str]}
          - when: *terraform
            label: "`init` has met the variable"
            missing: run it with the new block in place, and with the `-var` shown
            ran: {command: init, exit: 1, error: var.conn_str}
          - when: *tofu
            label: "`init` has met the variable"
            missing: run it with the new block in place, and with the `-var` shown
            ran: {command: init, exit: 0}
        hints:
          - Copy `variable.txt` over `backend.tf`, then run `init` with the `-var` shown.
        solution:
          - {in: A, run: cp variable.txt backend.tf}
          - {in: A, run: 'terraform init -var "conn_str=$PG_CONN_STR"'}

      - id: partial
        checks:
          - id: initialised
            label: "`init` succeeds with `-backend-config`"
            ran: {command: init, flags: -backend-config, exit: 0}
          - id: saved
            label: The connection string is saved on disk
            missing: no `init` has succeeded with the whole of `$PG_CONN_STR` as its `conn_str`
            file: {path: .terraform/terraform.tfstate, contains: ["postgres://terraform:"]}
        questions:
          - id: on-disk
            ask: After `init -backend-config`, which file holds the connection string, password and all?
            answer:
              - .terraform/terraform.tfstate
              - ./.terraform/terraform.tfstate
              - "{{workspace}}/.terraform/terraform.tfstate"
              - ~/work/.terraform/terraform.tfstate
            why: Despite its name it is no state. It is where `init` keeps the backend's settings for later commands.
        hints:
          - Run the three lines in order. `grep` prints the file's path.
        solution:
          - {in: A, run: cp empty.txt backend.tf}
          - {in: A, run: 'terraform init -reconfigure -backend-config="conn_str=$PG_CONN_STR"'}
          - {in: A, run: "grep -rl postgres:// ."}

      - id: environment
        checks:
          - id: clean
            label: The saved settings are for pg, and hold no connection string
            missing: it takes an `init` that forgets the old settings and is given no new ones
            file: {path: .terraform/terraform.tfstate, contains: ['"pg"'], omits: ["postgres://"]}
          - id: code
            label: "`backend.tf` holds none either"
            missing: leave the block empty
            file: {path: backend.tf, omits: ["postgres://"]}
          - &plan-passes
            id: plan
            label: A plan goes through
            ran: {command: plan, exit: 0, without: -lock=false}
        notes:
          - if:
              - ran: {command: init, without: -reconfigure}
              - file: {path: .terraform/terraform.tfstate, contains: ["postgres://"]}
            say: That `init` kept the saved settings. One flag makes it forget them.
        hints:
          - The backend reads `PG_CONN_STR` by itself. You only have to make `init` forget what it saved.
          - Run `terraform init -reconfigure`, then `terraform plan`.
        solution:
          - {in: A, run: terraform init -reconfigure}
          - *plan
        also:
          - name: starting afresh
            do: [{in: A, run: rm -r .terraform}, *init, *plan]
        traps:
          - name: a plain init
            fails: clean
            do: [*init, *plan]

  - id: migrate
    files: [files, files-migrate]
    copies: &copies {A: alice, B: bob}
    states: [{id: shared}, {id: local, backend: local, key: alice/terraform.tfstate}]
    show_cloud: true
    setup:
      - {run: cd alice && terraform init && terraform apply -auto-approve}
    never:
      - id: keep-a-copy
        if:
          - state: {of: local, exists: false}
          - file: {path: alice/terraform.tfstate.backup, exists: false}
          - cloud: {untracked: [cloud_database.orders]}
        why: >-
          The shop's state is gone from Alice's folder, and never reached Postgres. Nothing records
          the orders database now. Delete a local copy only after a plan from the new backend shows no changes.
    steps:
      - id: move
        checks:
          - *migrated
          - id: plan
            label: A plan in A goes through
            ran: {in: A, command: plan, exit: 0}
          - id: same
            label: The state in Postgres matches the cloud
            cloud: {in_sync: true, of: [shared]}
        notes:
          - if:
              - state: {of: local, exists: false}
              - cloud: {untracked: [cloud_database.orders]}
            say: >-
              Nothing was copied, yet the local state was emptied. Do not apply.
              Run `terraform state push terraform.tfstate.backup` in A, then plan.
          - if:
              - ran: {in: B, command: init}
              - state: {of: local, exists: true}
            say: Bob has no state to copy. The migration must run where the state is, in A.
        hints:
          - The state is in Alice's folder, so all of this happens in A.
          - Run the three lines in order, and answer `yes` when `init` offers to copy the state.
        solution:
          - &add-block {in: A, run: cp backend.txt backend.tf}
          - &migrate {in: A, run: terraform init -migrate-state, until: prompt}
          - *yes
          - *plan
        also:
          - name: a plain init, which offers the copy too
            do: [*add-block, {in: A, run: terraform init, until: prompt}, *yes, *plan]
          - name: declining, then pushing the backup
            do:
              - *add-block
              - *migrate
              - &no {in: A, type: "no", until: done}
              - {in: A, run: terraform state push terraform.tfstate.backup}
              - *plan
        traps:
          - name: declining the copy
            fails: shared
            do: [*add-block, *migrate, *no, *plan]
          - name: deleting the local state first
            fails: keep-a-copy
            do: [{in: A, run: "rm terraform.tfstate*"}]

      - id: join
        checks:
          - id: connected
            label: Bob's copy is initialised for Postgres
            missing: it needs the `pg` block, and then an `init`
            file: {path: bob/.terraform/terraform.tfstate, contains: ['"pg"']}
          - id: plan
            label: A plan in B goes through
            ran: {in: B, command: plan, exit: 0}
          - *migrated
        notes:
          - if:
              - ran: {in: B, command: plan, exit: 0}
              - file: {path: bob/backend.tf, exists: false}
            say: Without the backend block, Bob has an empty local state, and his plan would create the shop again.
        hints:
          - Bob needs the same backend block, and has nothing to migrate.
          - In B, run `cp ../alice/backend.tf .`, then `terraform init` and `terraform plan`.
        solution:
          - {in: B, run: cp ../alice/backend.tf .}
          - {in: B, run: terraform init}
          - *bob-plans
        also:
          - name: the same commands as Alice
            do: [{in: B, run: cp backend.txt backend.tf}, {in: B, run: terraform init -migrate-state, until: done}, *bob-plans]
        traps:
          - name: planning without the block
            fails: connected
            do: [{in: B, run: terraform init}, *bob-plans]

      - id: leftover
        checks:
          - id: emptied
            label: Alice's local state is empty
            state: {of: local, exists: false}
        questions:
          - id: orders-password
            ask: What password for the orders database did the move leave in Alice's folder?
            answer: "1c168adb00"
            why: The migration emptied `terraform.tfstate`, and left a full copy beside it.
        hints:
          - Compare the sizes that `ls -l` shows in A.
          - Run `grep password terraform.tfstate.backup` in A. If you have deleted it, `terraform state pull` has the same password.
        solution: [{in: A, run: grep password terraform.tfstate.backup}]

      - id: tidy
        checks:
          - id: backup
            label: The leftover copy is gone
            missing: the file in which you found the password is still in Alice's folder
            file: {path: alice/terraform.tfstate.backup, exists: false}
          - *migrated
        cautions:
          - if:
              - file: {path: alice/terraform.tfstate.backup, exists: false}
              - shell: grep -rqs --exclude=terraform.tfstate.backup 1c168adb00 .
            say: >-
              A copy of the state is still in a working folder, where it can be committed or
              shared with its password. Delete it, or keep it where only the database's backups go.
        hints:
          - Run `rm terraform.tfstate.backup` in A.
        solution: [{in: A, run: rm terraform.tfstate.backup}]
        also:
          - name: renaming it
            cautioned: true
            do: [{in: A, run: mv terraform.tfstate.backup old.json}]
        traps:
          - name: deleting only the empty file
            fails: backup
            do: [{in: A, run: rm terraform.tfstate}]

  - id: table
    files: [files, files-pg, files-blog]
    setup:
      - {run: terraform init && terraform apply -auto-approve}
    never:
      - *keep-state
      - use: keep-shop
        why: >-
          That destroyed the orders database. An apply removes whatever is in its state and
          not in its code, and the lock does nothing to stop it. Read the plan first.
    steps:
      - id: rows
        checks:
          - label: You have queried the `states` table
            missing: no query has read `terraform_remote_state.states` yet
            request: {matches: [terraform_remote_state, states]}
        questions:
          - id: row-name
            ask: In the `states` table, what is the `name` of the shop's row?
            answer: default
            why: That is the name of its workspace.
        hints:
          - Run the query as shown, and read the `name` column.
        solution:
          - {in: A, run: 'psql -c "select id, name from terraform_remote_state.states"'}
        also:
          # The second query runs only if the sequence is where the lesson says.
          - name: reading the sequence first
            do: [{in: A, run: 'psql -c "table public.global_states_id_seq" && psql -c "table terraform_remote_state.states"'}]

      - id: data
        checks:
          - id: query
            label: You have read the state with SQL
            missing: no query has named the column that holds it
            request: {matches: [data, states]}
          - id: copy
            label: "`row.json` holds the state, with the orders password in clear"
            missing: save the query's output under that name, in the shop's folder
            file: {path: row.json, contains: [lineage, "1c168adb00"]}
        notes:
          - if: {ran: {command: state pull}}
            say: "`state pull` gives the same state. Here, show that SQL alone is enough."
        hints:
          - Select the `data` column, and send the output to the file with `>`.
          - Run `psql -Atc "select data from terraform_remote_state.states" > row.json`.
        solution:
          - {in: A, run: 'psql -Atc "select data from terraform_remote_state.states" > row.json'}
        also:
          - name: psql's own output file
            do: [{in: A, run: "psql -At -o row.json -c \"select data from terraform_remote_state.states where name = 'default'\""}]
        traps:
          - name: asking Terraform instead
            fails: query
            do: [{in: A, run: terraform state pull > row.json}]

      - id: second-stack
        predictions:
          - id: blog-plan
            ask: A new stack, the blog, has the shop's empty `pg` block and its `PG_CONN_STR`. What will the blog's plan do?
            # The check on plan.txt measures what a plan that succeeds would do.
            answer: "{{ran.exit}}"
            options:
              - "Create the blog's cache, in a new row"
              - {text: "Create the blog's cache, and destroy the shop", is: "0"}
              - {text: "Fail, as the row is taken", is: "1"}
            why: Both stacks are in the workspace `default`, so both get the same row. Nothing in it says which stack it belongs to. Never apply such a plan.
        checks:
          - label: A plan has run
            ran: {command: plan, exit: 0}
          - label: "`blog/plan.txt` holds the blog's plan"
            missing: save the plan from `blog`, with the block that Bob copied
            file: {path: blog/plan.txt, contains: [cloud_database.orders will be destroyed, 1 to add]}
        notes: [*coloured-plan]
        hints:
          - Run the three lines in order. The last line of the plan counts what it would destroy.
        solution:
          - {in: B, run: cd blog}
          - {in: B, run: terraform init}
          - *save-plan
        traps:
          - name: applying it
            fails: keep-shop
            do: [{in: B, run: cd blog && terraform init && terraform apply -auto-approve}]

      - id: schema
        checks:
          - id: apart
            label: "`blog/plan.txt` adds the cache and destroys nothing"
            missing: save a new plan there, once the blog has an empty state of its own
            file: {path: blog/plan.txt, contains: ["1 to add, 0 to change, 0 to destroy"]}
          - id: backend
            label: The blog's state is still on Postgres
            missing: the blog needs a `pg` block, and an `init` with it
            file: {path: blog/.terraform/terraform.tfstate, contains: ['"pg"']}
          - id: shop
            label: The shop's state is whole
            state: {has: *shop}
        notes:
          - if:
              - ran: {command: init, flags: -migrate-state, exit: 0}
              - file: {path: blog/plan.txt, contains: [2 to destroy]}
            say: >-
              If you let it copy, the new schema has the shop's state too, password and all. Remove
              it with `psql -c 'drop schema blog cascade'`, then run `terraform init -reconfigure`.
          - if: {ran: {command: init, error: Backend configuration changed}}
            say: Plain `init` will not guess whether the state should come along. It names two flags, and you want the one that copies nothing.
          - if: {ran: {error: Backend initialization required}}
            say: Terraform notices any change to the block, and wants an `init` before it plans.
        cautions:
          - if: {ran: {command: [workspace new, workspace select], exit: 0}}
            say: >-
              A workspace gives the blog a row, but each new clone starts in `default`, where its plan
              destroys the shop. A `schema_name` in the block goes with the code.
        hints:
          - "`-migrate-state` would bring the shop's state along. You want the flag that only forgets the old settings."
          - Edit the block, run `terraform init -reconfigure` in `blog`, then `terraform plan -no-color | tee plan.txt`.
        solution:
          - &own-schema
            write: blog/backend.tf
            text: |
              terraform {
                backend "pg" { schema_name = "blog" }
              }
          - {in: B, run: terraform init -reconfigure}
          - *save-plan
        also:
          - name: starting afresh
            do: [*own-schema, {in: B, run: rm -r .terraform && terraform init}, *save-plan]
          - name: dropping a copy made by mistake
            do:
              - *own-schema
              - {in: B, run: terraform init -migrate-state -force-copy}
              - {in: B, run: psql -c 'drop schema blog cascade'}
              - {in: B, run: terraform init -reconfigure}
              - *save-plan
          - name: a workspace in place of a schema
            cautioned: true
            do: [{in: B, run: terraform workspace new blog}, *save-plan]
        traps:
          - name: migrating the shop's state along
            fails: apart
            do: [*own-schema, {in: B, run: terraform init -migrate-state -force-copy}, *save-plan]

  - id: holder
    files: [files, files-pg, files-sql]
    hide_lock: true
    setup:
      - {run: terraform init && terraform apply -auto-approve}
      - {run: terraform workspace new preview && terraform workspace new staging && terraform workspace select default}
      - {in: ci, run: TF_WORKSPACE=staging terraform apply, until: prompt}
      - *hold
    never:
      - *keep-state
      - use: keep-lock
        why: >-
          You ended the session of an apply that is alive, and nothing tells it so. It can go on
          changing things while the next run does too. `idle` does not mean abandoned.
      - use: keep-locking
        why: That wrote the state while Alice held the lock. Her apply will write over it without noticing.
    steps:
      - id: mirror
        predictions:
          - id: second-operation
            ask: Alice's apply holds a `pg` lock. Bob plans, then applies. What `Operation` will his two refusals show?
            # The checks measure the Operations, so the plan's exit code can stand for them.
            answer: "{{plan.exit}}"
            options:
              - Apply both times
              - {text: "Plan, then Apply", is: "1"}
        checks:
          - id: plan
            label: A plan in B is refused
            ran: {in: B, command: plan, refused: true, error: OperationTypePlan, while: *alice-holds}
          - id: apply
            label: An apply in B is refused
            ran: {in: B, command: apply, refused: true, error: OperationTypeApply, while: *alice-holds}
        questions:
          - id: whose
            ask: Alice held the lock throughout, yet Bob's two refusals had different Lock Infos. Whose details was he shown?
            options:
              - {text: "Bob's, both times", right: true, why: "An advisory lock is only a number. With no note to read, the backend prints the one that Bob would have left."}
              - {text: "Bob's for the plan, Alice's for the apply", why: "Look at `Created` in the second. It is the moment when Bob ran it."}
              - {text: "Alice's, both times", why: "Her lock has not changed, and yet `ID`, `Operation` and `Created` all did."}
        notes: [*let-go]
        cautions: [*killed-alice]
        hints:
          - Leave A at its prompt. Run both in B, and compare `ID`, `Operation` and `Created`.
        solution: [*bob-plans, {in: B, run: terraform apply}]

      - id: locks
        checks:
          - label: You have asked `pg_locks`
            missing: none of your queries has read it yet
            request: {matches: [pg_locks]}
        questions:
          - id: other-workspace
            ask: Alice has locked `default`. Which other workspace is locked?
            answer: staging
            why: A pipeline has that one. Each row has its own lock, so match the number before you blame a session.
        notes: [*let-go]
        cautions: [*killed-alice]
        hints:
          - Each `objid` is the `id` of a row in the `states` table.
          - Run `psql -c "select id, name from terraform_remote_state.states"`, and compare.
        solution:
          - {in: B, run: "psql -c \"select pid, objid from pg_locks where locktype = 'advisory'\""}
          - {in: B, run: 'psql -c "select id, name from terraform_remote_state.states"'}
        also:
          - {name: one query that joins them, do: [{in: B, run: psql -f holders.sql}]}

      - id: who
        checks:
          - id: report
            label: "`holders.txt` shows the sessions that hold both locks"
            missing: save the query's result under that name, while both locks are held
            file: {path: holders.txt, contains: [default, staging, idle]}
          - id: held
            label: Alice still holds hers
            lock: *alice-holds
        questions:
          - id: idle
            ask: The Postgres session that holds a state's lock is `idle`. What does that tell you?
            options:
              - {text: Its client has gone, why: "Look at A. Alice's apply is alive and waiting."}
              - {text: Only that it is running no SQL just now, right: true, why: "A live apply is idle at its prompt, and while it waits for the cloud. Go by the role and the address, and ask."}
              - {text: It has finished and forgotten to unlock, why: "Look at A. Alice's apply has not finished."}
        notes: [*let-go]
        cautions: [*killed-alice]
        hints:
          - Leave A at its prompt, and run `psql -f holders.sql | tee holders.txt` in B.
        solution:
          - {in: B, run: psql -f holders.sql | tee holders.txt}
        also:
          - name: after killing Alice's apply and starting another
            cautioned: true
            do:
              - {in: B, run: "kill -9 {{lock.pid}}"}
              - {in: A, until: done}
              - *hold
              - {in: B, run: psql -f holders.sql -o holders.txt}
        traps:
          - name: ending the idle sessions
            fails: keep-lock
            do:
              - *cut

  - id: session
    files: [files, files-pg, files-sql]
    needs: [pgrep]
    show_cloud: true
    setup:
      - {run: terraform init && terraform apply -auto-approve}
      - *hold
    never: [*keep-state]
    steps:
      - id: crash
        predictions:
          - id: after-kill
            ask: An apply holds a `pg` lock, and gets `kill -9`. What becomes of the lock?
            answer: "{{killed.after}}"
            options:
              - {text: It stays until someone removes it, is: orphan}
              - {text: It goes at once, is: free}
            why: The kernel closes a dead process's connections. Postgres ends the session, and its locks with it.
        checks:
          - id: killed
            label: Alice's apply holds the lock, and is ended by SIGKILL
            ran: {in: A, command: apply, held: true, signal: KILL}
          - id: plan
            label: A plan goes through, with no unlocking
            ran: {command: plan, exit: 0, without: -lock=false}
        notes:
          - if: {ran: {in: A, command: apply, interrupted: true}}
            say: That signal let the apply unlock and end in good order. Run `terraform apply -var cache_size=medium` in A, and use `kill -9`.
          - if: {ran: {in: A, command: apply, exit: 1}}
            say: That apply ended by itself. Run `terraform apply -var cache_size=medium` in A, and kill it at its prompt.
          - if: {ran: {in: A, command: apply, exit: 0}}
            say: That apply ended by itself. Run `terraform apply -var cache_size=medium` in A, and kill it at its prompt.
          - if: {ran: {command: force-unlock, exit: 0, after: *alice-holds}}
            say: On Postgres, `force-unlock` reports success and frees nothing. Alice's apply still has the lock.
        hints:
          - In B, `pgrep -a terraform` shows the pid of Alice's apply. Put it in place of `PID`, then plan.
        solution:
          - {in: B, run: "kill -9 {{lock.pid}}"}
          - {in: A, until: done}
          - *bob-plans
        traps:
          - name: force-unlock instead
            fails: plan
            do: [{in: B, run: terraform force-unlock -force 1234}, *bob-plans]

      - id: cut
        checks:
          - id: alive
            label: An apply in A waits at its prompt
            running: {in: A, command: apply, is: prompt}
          - id: broken
            label: Its session has been ended, and its lock is gone
            missing: end the session while the apply holds the lock at its prompt
            lock: {status: free, broken: true}
        notes:
          - if: {request: {matches: [pg_cancel_backend]}}
            say: "`pg_cancel_backend` stops a query, and an idle session has none. `pg_terminate_backend` ends the session."
        hints:
          - Start the apply in A and leave its question unanswered. Then run the query in B.
        solution:
          - {in: A, run: terraform apply -var cache_size=huge, until: prompt}
          - *cut
        also:
          - name: finding the session with holders.sql
            do:
              - {in: A, run: terraform apply -var cache_size=huge, until: prompt}
              - {in: B, run: "psql -c \"select pg_terminate_backend($(psql -Atf holders.sql | cut -d'|' -f2))\""}

      - id: overwrite
        predictions:
          - id: without-lock
            ask: Alice's apply has lost its `pg` lock. Bob applies, then she answers `yes`. What will her apply do?
            answer: "{{alice.exit}}"
            options:
              - {text: "Fail, as the lock is gone", is: "1"}
              - {text: Report success, is: "0"}
            why: It opens a new connection and saves the state that it read before Bob's change. Nothing checks the lock.
        checks:
          - id: alice
            label: Alice's apply has ended
            missing: answer `yes` in A, once Bob's apply has finished
            ran: {in: A, command: apply, held: true, exit: 0}
          - id: lost
            label: Bob's alarm is in the cloud, and not in the state
            cloud: {untracked: [cloud_alarm.checkout]}
        notes:
          - if:
              - ran: {in: A, command: apply}
              - cloud: {in_sync: true}
            say: Nothing was lost, because Alice's apply did not write after Bob's. Retry the scene to see it happen.
        hints:
          - Let Bob's apply finish in B first. Only then type `yes` in A.
        solution:
          - {in: B, run: terraform apply -auto-approve -var alarm=true}
          - *yes

      - id: judgement
        questions:
          - id: vanished
            ask: A CI machine lost power in mid-apply. Ten minutes later its state in Postgres is still locked. What do you do?
            options:
              - {text: "Run `force-unlock` with the ID in the refusal", why: "That ID is your own, and on Postgres the command frees nothing."}
              - {text: "Confirm that the job is dead, then end its session", right: true, why: "No one closed its connection, so Postgres still waits. Use `pg_terminate_backend` on that session alone, then plan."}
              - {text: "End every idle session that holds an advisory lock", why: "Live applies are idle too. You have just seen what that costs."}
              - {text: Delete the row and let the next run make a new one, why: "The row is the state."}
          - id: pooler
            ask: Your database team offers three addresses for `PG_CONN_STR`. Which do you take?
            options:
              - {text: "The primary, directly", right: true, why: "The lock needs one session that lasts for the whole run."}
              - {text: "PgBouncer, pooling by transaction", why: "It lends a session for one transaction at a time. Its documentation says that session-level advisory locks never work that way."}
              - {text: A read replica for plans and the primary for applies, why: "Advisory locks belong to one server. A plan on the replica would never meet an apply's lock."}
        hints:
          - The lock lasts exactly as long as one session on one server.
