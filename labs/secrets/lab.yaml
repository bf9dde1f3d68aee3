format: 1
id: secrets
title: Secrets in state
summary: Follow a database's password to see where it ends up and who can read it, then keep it safe.
minutes: 25
after: [state-surgery]
backends: [local, s3]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Where parts apply
  - &local {backend: local}

  # Texts and values
  # The code in every .tf file, with no comments, and with one space for any run of spaces, quotes and equals signs.
  - &code >-
    cat *.tf *.tfvars 2>/dev/null |
    sed -E -e 's,(#|//).*,,' -e 's,/\*.*\*/,,' -e '\,/\*,,\,\*/,d' -e 's,[[:space:]"=]+, ,g' -e '/^ ?$/d'
  - &old-password {cloud: {values: {cloud_database.orders.password: plum-otter-41}}}
  # Terraform puts a space after each colon in a state, and OpenTofu does not.
  - &first-version ['"password_wo_version": 1,', '"password_wo_version":1,']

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
  - &own-password {in: A, run: terraform apply -auto-approve -var db_password=my-own-choice-5}
  - &next-version {in: A, run: "sed -i.bak 's/= 1/= 2/' database.tf"}

  # Rules
  - &keep-database
    use: keep-database
    why: The database was destroyed, with every order in it. A password can be changed in place.
  - &keep-state
    use: keep-state
    why: >-
      The state is gone, and with it Terraform's record of the database. Deleting
      a state takes back no secret: whoever read it still knows the password.
  - &same-database
    id: same-database
    if: {ran: {command: apply, flags: -replace, exit: 0}}
    why: The database was destroyed and made again, with no orders in it. A password can be changed in place.

  # Checks
  - &ignored
    id: ignored
    label: "`.gitignore` covers states, plans, variables and `.terraform`"
    shell: &ignores |
      [ -f .gitignore ] || { echo 'There is no `.gitignore` yet.'; exit 1; }
      ignored=$(git check-ignore --no-index database.tf {shop,backup}.tfstate release.tfplan terraform.tfvars .terraform/environment shop.tfstate.backup)
      case $ignored in database.tf*) echo 'It ignores the code too, such as `database.tf`.'; exit 1 ;; esac
      for file in {shop,backup}.tfstate release.tfplan terraform.tfvars .terraform/environment; do
        [[ $'\n'$ignored$'\n' = *$'\n'$file$'\n'* ]] || { echo "It does not cover \`${file%environment}\`."; exit 1; }
      done
      echo "$ignored"
  - &is-ephemeral
    id: code
    label: The variable is ephemeral
    missing: Its block does not say `ephemeral = true`.
    shell: {run: *code, prints: [ephemeral true]}
  - &encrypted
    id: encrypted
    label: The stored state is encrypted, with no password to be seen
    missing: What is stored is still plain text.
    state: {readable: false, contains: [encrypted_data], omits: [plum-otter-41]}

  # Notes and hints
  - &too-short
    if: {ran: {exit: 1, error: too short}}
    say: The passphrase needs at least 16 characters.

  # Cautions
  - &no-password
    if: {cloud: {values: {cloud_database.orders.password: ""}}}
    say: You gave the database an empty password, which anyone can guess. At a prompt, type the value before Enter, although it does not show.

scenes:
  - id: find
    setup:
      - *seed
      - run: terraform plan -out=rotate.tfplan -var db_password=teal-heron-77
    never: [*keep-state, *keep-database]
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
            ask: A password comes from a variable that is marked `sensitive`. How is it stored in the state?
            answer: plain
            options:
              - {text: It is left out, is: omitted}
              - {text: As plain text, is: plain}
              - {text: As a hash, is: hashed}
              - {text: Encrypted, is: encrypted}
            why: "`sensitive` hides a value on the screen. The state keeps it, to compare with the code next time."
        checks:
          - {id: pulled, label: "`state pull` has printed the stored state", ran: {command: state pull, exit: 0}}
          - {id: stored, label: The state is still the one that Alice wrote, missing: Her password is no longer in it., state: {contains: [plum-otter-41]}}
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
            missing: Alice's plan has not been saved there as JSON.
            file: {path: plan.json, contains: [resource_changes, plum-otter-41, teal-heron-77]}
        questions:
          - id: next-password
            ask: Which password would Alice's saved plan set?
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
          git init -q -b main && git add -- * && git commit -qm 'Add the shop' &&
          git init -q --bare --template= -b main ../origin.git && git remote add origin ../origin.git && git push -qu origin main
    never:
      - use: keep-state
        why: >-
          The state is gone, and with it Terraform's record of the database. Without `--cached`, `git rm` deletes
          a file from disk too. Deleting a state takes back no secret: whoever read it still knows the password.
      - *keep-database
      - *same-database
      - id: still-valid
        if: [{state: {has: [cloud_database.orders], omits: [plum-otter-41]}}, *old-password]
        why: >-
          The state has forgotten the leaked password, and it still opens the database. That hides
          the leak and mends nothing. The database itself needs a new password.
    steps:
      - id: ignore
        predictions:
          - id: still-tracked
            ask: Bob has committed a state. You add a `.gitignore` that matches it. What happens to such files?
            answer: tracked
            options:
              - {text: Git stops tracking them, is: untracked}
              - {text: Git goes on tracking them, is: tracked}
            why: "`.gitignore` applies only to files that Git does not track yet."
        checks:
          - *ignored
        cautions:
          - if: {shell: {run: *ignores, omits: [shop.tfstate.backup]}}
            say: >-
              Your patterns let in `shop.tfstate.backup`, where the local backend keeps the previous
              state with all its secrets. `*.tfstate*` covers that too.
        hints:
          - The file's name starts with a dot. Give each pattern a line of its own.
        solution:
          - {in: A, run: "printf '%s\\n' '*.tfstate*' '*.tfplan' '*.tfvars' .terraform/ > .gitignore"}
          - {in: A, run: git ls-files}
        also:
          - name: other patterns
            do: [{in: A, run: "printf '%s\\n' '*tfstate*' '*tfplan*' '*.tfvars*' '**/.terraform/*' > .gitignore"}]
          - name: forgetting the backups
            cautioned: true
            do: [{in: A, run: "printf '%s\\n' '*.tfstate' '*.tfplan' '*.tfvars' .terraform > .gitignore"}]
        traps:
          - name: all the patterns on one line
            fails: ignored
            do: [{in: A, run: "echo '*.tfstate* *.tfplan *.tfvars .terraform/' > .gitignore"}]

      - id: untrack
        checks:
          - *ignored
          - id: untracked
            label: Git tracks the code and `.gitignore`, and no state or plan
            shell: |
              tracked=$(git ls-files)
              for file in $tracked; do
                case $file in *.tfstate* | *.tfplan) echo "Git still tracks \`$file\`."; exit 1 ;; esac
              done
              for file in database.tf .gitignore; do
                [[ $tracked = *$file* ]] || { echo "Git does not track \`$file\`. Add it."; exit 1; }
              done
          - id: committed
            label: That is committed
            missing: The newest commit still has a state or a plan, or lacks `.gitignore`.
            shell: {run: git ls-tree -r --name-only HEAD, prints: [database.tf, .gitignore], omits: [.tfstate, .tfplan]}
        hints:
          - "`git ls-files` shows what is tracked. Without `--cached`, `git rm` deletes the file as well."
          - Run `git rm --cached '*.tfstate*' '*.tfplan'`, then `git add .gitignore`.
        solution:
          - &untrack {in: A, run: "git rm --cached '*.tfstate*' '*.tfplan'"}
          - &commit {in: A, run: "git add .gitignore && git commit -m 'Stop tracking state'"}
        also:
          - name: amending the commit
            do: [*untrack, &amend {in: A, run: git add .gitignore && git commit --amend --no-edit}]
          - name: adding everything afresh
            do: [{in: A, run: "git rm -rq --cached . && git add . && git commit -m 'Stop tracking state'"}]
        traps:
          - name: relying on .gitignore
            fails: untracked
            do: [*commit]
          - name: committing before the removal
            fails: committed
            do: [*commit, *untrack]
          - name: git rm without --cached
            when: *local
            fails: keep-state
            do: [{in: A, run: "git rm -f '*.tfstate*' '*.tfplan'"}]

      - id: history
        checks:
          - id: recovered
            label: "`leak.txt` has what the history holds"
            missing: No search has saved a password there yet.
            file: {path: leak.txt, contains: [plum-otter-41]}
        questions:
          - id: cure
            ask: A commit pushed last month holds the database's password. What makes the database safe again?
            options:
              - {text: Rewriting the history, why: "Worth doing afterwards, but it does not reach the clones and caches that exist."}
              - {text: Changing the password, right: true, why: You cannot recall the copies. You can make them worthless.}
              - {text: Making the repository private, why: That keeps out new readers only.}
        notes:
          - if: {file: {path: leak.txt, omits: [plum-otter-41]}}
            say: If you rewrote the commit, your branch no longer has it. `--all` searches what was pushed too, and after a forced push `--reflog` still finds it.
        hints:
          - "`git log -p` prints every change ever committed. Run the line as shown."
        solution:
          - in: A
            run: &search git log -p --all | grep -o '"password":[^,]*' | tee leak.txt
        also:
          - name: after the history was rewritten
            do: [{in: A, run: git reset -q --soft HEAD~1}, *amend, {in: A, run: *search}]
          - name: the old file alone
            do: [{in: A, run: "git show origin/main:backup.tfstate > leak.txt"}]

      - id: rotate
        checks:
          - id: changed
            label: The state has the database, and not the leaked password
            missing: No apply has given the database a password that is wholly new.
            state: {has: [cloud_database.orders], omits: [plum-otter-41]}
          - {id: agree, label: The database has the password that the state records, cloud: {in_sync: true}}
        cautions: [*no-password]
        hints:
          - The password is the variable `db_password`. An apply asks for it if you do not give it.
          - Run `terraform apply`, type any new password, then `yes`.
        solution:
          - {in: A, run: terraform apply -auto-approve -var db_password=sage-finch-12}
        also:
          - name: a variables file
            do: [{in: A, run: "echo 'db_password = \"my-own-choice-5\"' > terraform.tfvars"}, *apply]
          - name: an empty password
            cautioned: true
            do: [{in: A, run: terraform apply -auto-approve -var db_password=}]
        traps:
          - name: hiding the evidence
            fails: changed
            do: [{in: A, run: terraform state rm cloud_database.orders}]
          - name: taking the password out of the code
            fails: still-valid
            do: [&drop-password {in: A, run: "sed -i.bak /password/d database.tf"}, *own-password]

  - id: ephemeral
    setup: [*seed]
    never: [*keep-state, *keep-database, *same-database]
    steps:
      - id: variable
        predictions:
          - id: ephemeral-plan
            ask: An ephemeral variable feeds a resource's ordinary `password` argument. What will a plan do?
            answer: "{{plan.exit}}"
            options:
              - {text: "Succeed, and leave the value out", is: "0"}
              - {text: Fail, is: "1"}
            why: An ordinary argument is always stored, so it may not take a value that must not be.
        checks:
          - *is-ephemeral
          - {id: plan, label: A plan is tried, missing: "Plan again, with the variable ephemeral and nothing else changed.", ran: {command: [plan, apply, validate], exit: 1, error: ephemeral value}}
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
          - id: argument
            label: The database takes its password through `password_wo`
            missing: Its block has no such argument yet.
            shell: {run: *code, prints: ["password_wo "]}
          - id: set
            label: An apply has sent it the password
            missing: That takes an apply with both of the new lines.
            state: {omits: ['"password_wo_version": null', '"password_wo_version":null']}
          - &no-stored-password
            id: clean
            label: The state has the database, and no password
            missing: A password is still stored in it.
            state: {has: [cloud_database.orders], omits: [plum-otter-41, teal-heron-77, '"password": "', '"password":"']}
        cautions:
          - *no-password
          - if: [{state: {omits: ['"password_wo_version": null', '"password_wo_version":null']}}, *old-password]
            say: You kept the old password, which every earlier copy of the state still holds. When you stop storing a secret, change it as well.
          - if: {shell: {run: 'grep -Eqs ''^[^#/]*password_wo *= *"[^$]'' *.tf'}}
            say: You wrote the password in the code, which goes into Git and into every saved plan. Pass it in the ephemeral variable.
        notes:
          - if: {shell: {run: *code, prints: ["password_wo "], omits: [password_wo_version]}}
            say: This provider also needs `password_wo_version`, or it sends no password. Add it, and apply.
          - if: {ran: {exit: 1, error: ephemeral value}}
            say: The `password` line is still there, and cannot take an ephemeral value. Replace it.
        hints:
          - The `password` line must go. Keep `name` and `size`.
        solution:
          - *write-only
          - *apply
        also:
          - name: a password of your own
            do: [*write-only, *own-password]
          - name: keeping the old password
            cautioned: true
            do: [*write-only, &same-password {in: A, run: terraform apply -auto-approve -var db_password=plum-otter-41}]
          - name: the password in the code
            cautioned: true
            do: [*write-only, {in: A, run: "sed -i.bak 's/var.db_password/\"my-own-choice-5\"/' database.tf"}, *apply]
        traps:
          - name: dropping the password altogether
            fails: set
            do: [*drop-password, *apply]

      - id: saved-plan
        checks:
          - id: clean
            label: "`plan.json` holds a saved plan, and no password"
            missing: A new plan has not been saved there as JSON.
            file: {path: plan.json, contains: [planned_values, cloud_database.orders], omits: [plum-otter-41, teal-heron-77]}
        questions:
          - id: apply-job
            ask: One CI job saves a plan that sets an ephemeral password, and another applies it. How does the second get the value?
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
    never:
      - *keep-state
      - *keep-database
      - *same-database
      - id: still-valid
        if: [{state: {has: [cloud_database.orders], omits: *first-version}}, *old-password]
        why: >-
          The state records a change of password, and the leaked one still opens the database.
          The ticket would close with nothing mended. Give the variable a new value before you apply.
    steps:
      - id: old-copy
        checks:
          - {id: clean, label: The current state holds no password, missing: An old state has been put back. Retry the scene., state: {omits: [plum-otter-41]}}
          - id: found
            label: "`old.json` is an earlier state that does"
            missing: No state with the password has been saved there yet.
            file: {path: old.json, contains: ['"lineage"', plum-otter-41]}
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
        also:
          - name: the AWS CLI
            when: *s3
            needs: [aws]
            do:
              - in: A
                until: done
                run: >-
                  for id in $(aws s3api list-object-versions --bucket tfstate --query "Versions[?Key=='shop.tfstate'].VersionId" --output text);
                  do aws s3api get-object --bucket tfstate --key shop.tfstate --version-id $id old.json; grep -q plum old.json && break; done
        traps:
          - name: the current state
            fails: found
            do: [{in: A, run: terraform state pull > old.json}]

      - id: new-value
        predictions:
          - id: notices
            ask: The variable that feeds a write-only password has a new value. Nothing else has changed. What will a plan propose?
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
          - {in: A, run: export TF_VAR_db_password=amber-lynx-23}
          - {in: A, run: "terraform plan -detailed-exitcode; echo $?"}

      - id: send-it
        checks:
          # With the rule still-valid, a new version means a new password.
          - {id: set, label: The database has a new password, missing: None has been sent to it yet., state: {omits: *first-version}}
          - {id: applied, label: An apply has gone through, ran: {command: apply, exit: 0}}
          - *no-stored-password
        cautions: [*no-password]
        notes:
          - if: [{ran: {command: apply, exit: 0}}, *old-password]
            say: That apply sent nothing. Terraform needs a change that it can see, in an argument that it does store.
        hints:
          - One argument about the password is stored, so a change to it can be seen.
          - Set `password_wo_version = 2` in `database.tf`, then run `terraform apply`.
        solution:
          - *next-version
          - *apply
        also:
          - name: a password of your own
            do: [*next-version, *own-password]
        traps:
          - name: sending the leaked password again
            fails: still-valid
            do: [*next-version, *same-password]
          - name: applying without a new version
            fails: set
            do: [*apply]

      - id: judgement
        questions:
          - id: readers
            ask: Another team wants your database's address, and asks to read your state, which holds secrets. What do you give them?
            options:
              - {text: "Read access, as they cannot change anything", why: They could read every secret in it.}
              - {text: "The address, published somewhere else", right: true, why: "A DNS name or a parameter store shares one value. A state is shared whole."}
              - {text: "Read access, for `terraform_remote_state` only", why: "It shows only outputs, but needs permission to read the whole state. Keep it for readers who may see all of that."}
          - id: at-rest
            ask: A state's bucket encrypts objects at rest, with keys that S3 manages. Who can read a password in the state?
            options:
              - {text: Anyone who may read the object, right: true, why: "S3 decrypts for every permitted reader. That protects the disks; the access policy protects the state."}
              - {text: Only those who hold the key, why: S3 holds the key and uses it for them.}
              - {text: Only Terraform, why: "To S3, Terraform and `curl` with the same credentials are the same reader."}
          - id: manager
            ask: Bob moves a password to a secret manager, reads it with a `data` block and passes it to `password`. Is the state clean?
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
            ask: You turn state encryption on, and the stored state is still plain. What will a plan do?
            answer: "{{plan.exit}}"
            options:
              - {text: Read it as usual, is: "0"}
              - {text: Refuse to read it, is: "1"}
            why: Otherwise anyone who can write to the backend could slip you a state of their own.
        checks:
          - {id: plan, label: A plan is tried with encryption on, missing: "Plan with the passphrase exported, and `examples/strict.tf` copied in.", ran: {command: [plan, apply], exit: 1, error: unencrypted}}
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
          - id: strict
            label: The code encrypts, and has no fallback
            missing: It would still accept a plain state.
            shell: {run: *code, prints: [aes_gcm], omits: [fallback]}
          - {id: wrong, label: A wrong passphrase is refused, missing: Plan with another passphrase of 16 characters or more., ran: {exit: 1, error: decryption failed}}
          - {id: right, label: The right one pulls the state, ran: {command: state pull, exit: 0}}
        questions:
          - id: lost
            ask: A state is encrypted, and the only copy of its passphrase is lost. What gets the state back?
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
