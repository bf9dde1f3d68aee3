format: 1
id: secrets
title: Secrets in state
summary: Find a password in a state, a plan and Git, then keep it out of all three.
minutes: 25
after: [state-surgery]
backends: [local, s3]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Where parts apply
  - &local {backend: local}

  # Actions
  - &seed {run: terraform init && terraform apply -auto-approve -var db_password=plum-otter-41}
  - &ephemeral-variable
    write: variables.tf
    text: |
      variable "db_password" {
        type      = string
        sensitive = true
        ephemeral = true
      }
  - &export {in: A, run: export TF_VAR_db_password=teal-heron-77}
  - &write-only
    write: database.tf
    text: |
      resource "cloud_database" "orders" {
        name                = "orders"
        size                = "medium"
        password_wo         = var.db_password
        password_wo_version = 1
      }
  - &apply {in: A, run: terraform apply -auto-approve}

  # Rules
  - &keep-database
    use: keep-database
    why: The database was destroyed, with every order in it. A password can be changed in place.
  - &conduct
    - use: keep-state
      why: >-
        The state is gone, and with it Terraform's record of the database. Deleting
        a state takes back no secret: whoever read it still knows the password.
    - *keep-database

  # Checks
  - &ignored
    id: ignored
    label: "`.gitignore` covers states, plans, variables and `.terraform`"
    file: {path: .gitignore, contains: ["*.tfstate", "*.tfplan", "*.tfvars", .terraform]}
  - &is-ephemeral {id: code, label: "`variables.tf` makes the variable ephemeral", file: {path: variables.tf, contains: [ephemeral]}}
  - &encrypted
    id: encrypted
    label: The stored state is encrypted, with no password to be seen
    state: {readable: false, contains: [encrypted_data], omits: [plum-otter-41]}

  # Notes and hints
  - &too-short
    if: {ran: {exit: 1, error: too short}}
    say: The passphrase needs at least 16 characters.

scenes:
  - id: find
    setup:
      - *seed
      - run: terraform plan -out=rotate.tfplan -var db_password=teal-heron-77
    never: *conduct
    steps:
      - id: hidden
        checks:
          - {id: shown, label: "`state show` has shown the database", ran: {command: state show, exit: 0}}
        hints:
          - Run `terraform state show cloud_database.orders`, and look at `password`.
        solution:
          - {in: A, run: terraform state show cloud_database.orders}

      - id: in-state
        predictions:
          - id: stored-as
            ask: How is a `sensitive` value stored in the state?
            answer: plain
            options:
              - {text: It is left out, is: omitted}
              - {text: As plain text, is: plain}
              - {text: As a hash, is: hashed}
              - {text: Encrypted, is: encrypted}
            why: "`sensitive` hides a value on the screen. The state keeps it, to compare with the code next time."
        checks:
          - {id: pulled, label: The state is pulled, ran: {command: state pull, exit: 0}}
          - {id: stored, label: The state is still the one that Alice wrote, state: {contains: [plum-otter-41]}}
        questions:
          - id: password
            ask: What is the database's password?
            answer: plum-otter-41
            why: You needed no access to the database. Reading the state was enough.
        notes:
          - if: {state: {omits: [plum-otter-41]}}
            say: An apply has changed the password. Retry the scene.
        hints:
          - Run `terraform state pull | grep -o '"password":[^,]*'`. Give the value without its quotes.
        solution:
          - in: A
            run: terraform state pull | grep -o '"password":[^,]*'
        traps:
          - name: believing the screen
            fails: password
            do: [{in: A, run: terraform state pull}, {answer: password, text: (sensitive value)}]

      - id: in-plan
        checks:
          - id: revealed
            label: "`plan.json` holds the saved plan as JSON"
            file: {path: plan.json, contains: [resource_changes, plum-otter-41, teal-heron-77]}
        questions:
          - id: next-password
            ask: What will the next password be?
            answer: teal-heron-77
            why: The plan holds the old password as well. It carries the variables and a copy of the state.
        notes:
          - if: {file: {path: plan.json, exists: true, omits: [resource_changes]}}
            say: That is not the plan as JSON. Give `show` the flag, then the plan's name.
        hints:
          - "`terraform show -help` lists a flag for machine-readable output."
          - Run `terraform show -json rotate.tfplan > plan.json`, then `grep -o '"db_password":[^}]*' plan.json`.
        solution:
          - {in: A, run: terraform show -json rotate.tfplan > plan.json}
        traps:
          - name: the view for people
            fails: revealed
            do: [{in: A, run: terraform show rotate.tfplan > plan.json}]

  - id: git
    needs: [git]
    setup:
      - *seed
      - run: >-
          terraform state pull > backup.tfstate &&
          terraform plan -out=release.tfplan -var db_password=plum-otter-41 &&
          git init -q -b main && git add -- * && git commit -qm 'Add the shop'
    never: *conduct
    steps:
      - id: ignore
        predictions:
          - id: still-tracked
            ask: Once `.gitignore` matches them, what happens to the files that Bob committed?
            answer: tracked
            options:
              - {text: Git stops tracking them, is: untracked}
              - {text: Git goes on tracking them, is: tracked}
            why: "`.gitignore` applies only to files that Git does not track yet."
        checks:
          - *ignored
        hints:
          - The file's name starts with a dot. Give each pattern a line of its own.
        solution:
          - {in: A, run: "printf '%s\\n' '*.tfstate*' '*.tfplan' '*.tfvars' .terraform/ > .gitignore"}
          - {in: A, run: git ls-files}

      - id: untrack
        checks:
          - *ignored
          - id: untracked
            label: Git tracks the code and `.gitignore`, and no state or plan
            file: {path: .git/index, contains: [database.tf, .gitignore], omits: [.tfstate, .tfplan]}
          - {id: committed, label: You have made a commit, file: {path: .git/logs/HEAD, contains: ["commit: "]}}
        notes:
          - if: {file: {path: .git/index, contains: [.gitignore, .tfstate]}}
            say: A state is still tracked. See `git ls-files`.
        hints:
          - "`git ls-files` shows what is tracked. Without `--cached`, `git rm` deletes the file as well."
          - Run `git rm --cached '*.tfstate*' '*.tfplan'`, then `git add .gitignore`.
        solution:
          - {in: A, run: "git rm --cached '*.tfstate*' '*.tfplan'"}
          - &commit {in: A, run: "git add .gitignore && git commit -m 'Stop tracking state'"}
        traps:
          - name: relying on .gitignore
            fails: untracked
            do: [*commit]
          - name: git rm without --cached
            when: *local
            fails: keep-state
            do: [{in: A, run: "git rm -f '*.tfstate*' '*.tfplan'"}]

      - id: history
        checks:
          - id: recovered
            label: "`leak.txt` has what the history holds"
            file: {path: leak.txt, contains: [plum-otter-41]}
        questions:
          - id: cure
            ask: That commit was pushed last month. What makes the database safe again?
            options:
              - {text: Rewriting the history, why: "Worth doing afterwards, but it does not reach the clones and caches that exist."}
              - {text: Changing the password, right: true, why: You cannot recall the copies. You can make them worthless.}
              - {text: Making the repository private, why: That keeps out new readers only.}
        hints:
          - "`git log -p` prints every change ever committed. Run the line as shown."
        solution:
          - in: A
            run: git log -p | grep -o '"password":[^,]*' | tee leak.txt

      - id: rotate
        checks:
          - {id: changed, label: The state no longer holds the leaked password, state: {has: [cloud_database.orders], omits: [plum-otter-41]}}
          - {id: agree, label: The database has the password that the state records, cloud: {in_sync: true}}
        hints:
          - The password is the variable `db_password`. An apply asks for it if you do not give it.
          - Run `terraform apply`, type any new password, then `yes`.
        solution:
          - {in: A, run: terraform apply -auto-approve -var db_password=sage-finch-12}
        traps:
          - name: hiding the evidence
            fails: changed
            do: [{in: A, run: terraform state rm cloud_database.orders}]

  - id: ephemeral
    setup: [*seed]
    never: *conduct
    steps:
      - id: variable
        predictions:
          - id: ephemeral-plan
            ask: The variable is ephemeral, and still feeds `password`. What will a plan do?
            answer: "{{plan.exit}}"
            options:
              - {text: "Succeed, and leave the value out", is: "0"}
              - {text: Fail, is: "1"}
            why: An ordinary argument is always stored, so it may not take a value that must not be.
        checks:
          - *is-ephemeral
          - {id: plan, label: A plan is tried, ran: {command: [plan, apply, validate], exit: 1, error: ephemeral value}}
        notes:
          - if: {file: {path: database.tf, contains: [password_wo]}}
            say: You are a step ahead. Put `password = var.db_password` back for one plan, to see why it has to go.
        hints:
          - Put `ephemeral = true` on the line after `sensitive = true`.
        solution:
          - *ephemeral-variable
          - *export
          - {in: A, run: terraform plan}

      - id: write-only
        checks:
          - *is-ephemeral
          - {id: set, label: The database has the new password, cloud: {values: {cloud_database.orders.password: teal-heron-77}}}
          - id: clean
            label: The state has the database, and neither password
            state: {has: [cloud_database.orders], omits: [plum-otter-41, teal-heron-77]}
        notes:
          - if: {file: {path: database.tf, contains: [password_wo], omits: [password_wo_version]}}
            say: Without `password_wo_version`, nothing tells the provider to send the password. Add it, and apply.
          - if: [{ran: {command: apply, exit: 0}}, {file: {path: database.tf, contains: [password_wo_version]}}]
            say: If the password is not the new one, export it in this terminal, raise `password_wo_version`, and apply again.
        hints:
          - The `password` line must go. Keep `name` and `size`.
        solution:
          - *write-only
          - *apply
        traps:
          - name: dropping the password altogether
            fails: set
            do: [{in: A, run: "sed -i.bak /password/d database.tf"}, *apply]

      - id: saved-plan
        checks:
          - id: clean
            label: "`plan.json` holds a saved plan, and neither password"
            file: {path: plan.json, contains: [planned_values, cloud_database.orders], omits: [plum-otter-41, teal-heron-77]}
        questions:
          - id: apply-job
            ask: One CI job saves a plan that sets the password, and another applies it. How does the second get the value?
            options:
              - {text: From the plan file, why: You have just searched one.}
              - {text: From the state, why: It is not there either.}
              - {text: It must be given it again, right: true, why: "Nothing stores it, so each job fetches it, ideally from a secret manager."}
        hints:
          - "`plan -out=FILE` saves a plan, and `show -json FILE` prints all of it."
          - Run `terraform plan -out=next.tfplan`, then `terraform show -json next.tfplan > plan.json`.
        solution:
          - {in: A, run: terraform plan -out=next.tfplan}
          - {in: A, run: terraform show -json next.tfplan > plan.json}
        traps:
          - name: an empty file
            fails: clean
            do: [{in: A, run: touch plan.json}]

  - id: leftovers
    setup:
      - *seed
      - *ephemeral-variable
      - *write-only
      - run: terraform apply -auto-approve -var db_password=plum-otter-41
    never: *conduct
    steps:
      - id: old-copy
        checks:
          - {id: clean, label: The current state holds no password, state: {omits: [plum-otter-41]}}
          - {id: found, label: "`old.json` is an earlier state that does", file: {path: old.json, contains: ['"lineage"', plum-otter-41]}}
        notes:
          - if: {file: {path: old.json, contains: ['"lineage"'], omits: [plum-otter-41]}}
            say: That copy is clean. Look for an older one.
          - when: *local
            if: {file: {path: shop.tfstate.backup, omits: [plum-otter-41]}}
            say: A later write has replaced the copy that held the password. Retry the scene.
        hints:
          - {when: *local, text: The local backend keeps the previous state beside the current one.}
          - {when: *local, text: "Run `cp shop.tfstate.backup old.json`, then `grep password old.json`."}
          - {when: &s3 {backend: s3}, text: "Put a `VersionId` in place of `ID`. If that version is clean, try another."}
        solution:
          - {in: A, when: *local, run: cp shop.tfstate.backup old.json}
          - {in: A, when: *s3, run: "curl -s \"$BUCKET_URL?versions\" | grep -A2 'tfstate</Key'"}
          - in: A
            when: *s3
            run: >-
              for id in $(curl -s "$BUCKET_URL?versions" | grep -A2 'tfstate</Key' | sed -n 's/.*<VersionId>\(.*\)<.*/\1/p');
              do curl -sG $STATE_URL --data-urlencode "versionId=$id" > try.json; grep -q plum try.json && cp try.json old.json; done
        traps:
          - name: the current state
            fails: found
            do: [{in: A, run: terraform state pull > old.json}]

      - id: new-value
        predictions:
          - id: notices
            ask: The variable has a new value. What will the plan propose?
            answer: "{{plan.exit}}"
            options:
              - {text: To change the password (exit 2), is: "2"}
              - {text: Nothing (exit 0), is: "0"}
            why: Terraform kept no password, so it has nothing to compare the new one with.
        checks:
          - {id: plan, label: A plan with `-detailed-exitcode` has run, ran: {command: plan, flags: -detailed-exitcode, exit: 0}}
        hints:
          - Run both lines in the same terminal.
        solution:
          - *export
          - {in: A, run: "terraform plan -detailed-exitcode; echo $?"}

      - id: send-it
        checks:
          - {id: set, label: The database has the new password, cloud: {values: {cloud_database.orders.password: teal-heron-77}}}
          - {id: applied, label: An apply has gone through, ran: {command: apply, exit: 0}}
          - {id: clean, label: The state holds neither password, state: {omits: [plum-otter-41, teal-heron-77]}}
        notes:
          - if: {ran: {command: apply, exit: 0}}
            say: The password is sent only when the version changes, and must be exported in the terminal that applies.
        hints:
          - One argument about the password is stored, so a change to it can be seen.
          - Set `password_wo_version = 2` in `database.tf`, then run `terraform apply`.
        solution:
          - {in: A, run: "sed -i.bak 's/= 1/= 2/' database.tf"}
          - *apply
        traps:
          - name: applying without a new version
            fails: set
            do: [*apply]

      - id: judgement
        questions:
          - id: readers
            ask: Another team wants your database's address, and asks for read access to your state. What do you give them?
            options:
              - {text: "Read access, as they cannot change anything", why: They could read every secret in it.}
              - {text: "The address, published somewhere else", right: true, why: "A DNS name or a parameter store shares one value. A state is shared whole."}
              - {text: "Read access, for `terraform_remote_state` only", why: "It shows only outputs, but needs permission to read the whole state."}
          - id: at-rest
            ask: The bucket encrypts objects at rest, with keys that S3 manages. Who can read a password in the state?
            options:
              - {text: Anyone who may read the object, right: true, why: "S3 decrypts for every permitted reader. That protects the disks; the access policy protects the state."}
              - {text: Only those who hold the key, why: S3 holds the key and uses it for them.}
              - {text: Only Terraform, why: "To S3, Terraform and `curl` with the same credentials are the same reader."}
          - id: manager
            ask: Bob moves the password to a secret manager, reads it with a `data` block and passes it to `password`. Is the state clean?
            options:
              - {text: "Yes, it holds only a reference", why: "The state stores values, and a data source's results are among them."}
              - {text: "Yes, if the value is marked `sensitive`", why: That changes only what is printed.}
              - {text: "No, it holds the password twice", right: true, why: "Read it with an `ephemeral` block into a write-only argument, or let the application fetch it."}
        hints:
          - For each, ask what is stored, and who can fetch those bytes.

  - id: encrypt
    when: {tool: tofu}
    files: [files, files-encrypt]
    setup:
      - *seed
      - {in: A, run: export TF_VAR_db_password=plum-otter-41}
      - {in: B, run: export TF_VAR_db_password=plum-otter-41}
    never:
      - *keep-database
    steps:
      - id: switch-on
        predictions:
          - id: plain-state
            ask: Encryption is on, and the stored state is still plain. What will a plan do?
            answer: "{{plan.exit}}"
            options:
              - {text: Read it as usual, is: "0"}
              - {text: Refuse to read it, is: "1"}
            why: Otherwise anyone who can write to the backend could slip you a state of their own.
        checks:
          - {id: plan, label: A plan is tried with encryption on, ran: {command: [plan, apply], exit: 1, error: unencrypted}}
        notes:
          - *too-short
        hints:
          - Run all three lines in the same terminal.
        solution:
          - {in: A, run: export TF_VAR_passphrase=lantern-pebble-orchard}
          - {in: A, run: cp examples/strict.tf encryption.tf}
          - {in: A, run: terraform plan}

      - id: migrate
        checks:
          - *encrypted
        notes:
          - *too-short
          - if: {ran: {command: plan, exit: 0}}
            say: It can read the state now. A plan writes nothing, so what is stored is still plain.
        hints:
          - The state is encrypted when it is next written, even by an apply that changes nothing.
          - Run `cp examples/migrate.tf encryption.tf`, then `terraform apply`.
        solution:
          - &migrate {in: A, run: cp examples/migrate.tf encryption.tf}
          - *apply
        traps:
          - name: only planning
            fails: encrypted
            do: [*migrate, {in: A, run: terraform plan}]

      - id: key
        checks:
          - *encrypted
          - {id: strict, label: "`encryption.tf` has no fallback", file: {path: encryption.tf, contains: [aes_gcm], omits: [fallback]}}
          - {id: wrong, label: A wrong passphrase is refused, ran: {exit: 1, error: decryption failed}}
          - {id: right, label: The right one pulls the state, ran: {command: state pull, exit: 0}}
        questions:
          - id: lost
            ask: The only copy of the passphrase is lost. What gets the state back?
            options:
              - {text: The `unencrypted` fallback, why: It reads a plain state. It decrypts nothing.}
              - {text: "Nothing, so you import everything again", right: true, why: "Back the key up, or use a key management service, before you encrypt."}
              - {text: The backend's administrator, why: The state was encrypted before it left your machine. The backend never had the key.}
        notes:
          - *too-short
        hints:
          - A variable set in front of a command applies to that command alone.
        solution:
          - {in: A, run: cp examples/strict.tf encryption.tf}
          - {in: A, run: TF_VAR_passphrase=not-the-right-passphrase terraform plan}
          - {in: A, run: "terraform state pull | grep -o 'plum[a-z0-9-]*'"}
