format: 1
id: opt-in-locks
title: Locks you must turn on
summary: Turn on locking for s3 and http, mend a denied unlock, leave DynamoDB safely and restore a version.
minutes: 30
after: [locking]
backends: [s3]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Texts and values
  - &lockfile-block |
    terraform {
      backend "s3" {
        bucket = "tfstate"
        key    = "shop.tfstate"
        region = "us-east-1"

        use_lockfile = true
      }
    }
  - &taken {status: [held, orphan]}

  # Actions
  - &seed {run: terraform init && terraform apply -auto-approve}
  - &hold {in: A, run: terraform apply -var release=2, until: prompt}
  - &plan {in: B, run: terraform plan}
  - &decline {in: A, type: "no", until: done}
  - &reconfigure {in: B, run: terraform init -reconfigure}
  - &hold-again {in: A, run: terraform apply -var release=3, until: prompt}
  - &unlock {in: B, run: "terraform force-unlock -force {{lock.ID}}"}
  - &reconfigure-alice {in: A, run: terraform init -reconfigure}

  # Rules
  - &keep-lock
    use: keep-lock
    why: >-
      You took the lock from a holder that is alive, and nothing tells it so. It can go on
      changing things while the next run does too. Unlock only a holder that is dead.
  - &conduct
    - keep-state
    - *keep-lock

  # Checks
  - &no-lock
    - id: waiting
      label: Alice's apply waits at its prompt in A
      running: {in: A, command: apply, is: prompt, without: -lock=false}
    - id: plan
      label: A plan in B is measured meanwhile
      ran: {in: B, command: plan, exit: 0, without: -lock=false}
  - &clean-plan
    id: plan
    label: A plan goes through, and leaves no lock behind
    ran: {command: plan, exit: 0, without: -lock=false, while: {status: free}}

  # Notes and hints
  - &bypassed
    if: {ran: {flags: -lock=false}}
    say: "`-lock=false` never asks for a lock, so it says nothing about one. Leave the flag out."
  - &no-lock-notes
    - if: {ran: {in: A, command: apply}}
      say: Alice's apply has to be under way. If it is not, run `terraform apply -var release=3` in A and leave it at its prompt.
    - if: {ran: {command: plan, refused: true}}
      say: You have turned locking on already. Retry the scene to see what happens without it.
    - *bypassed
  - &plan-hints
    - Leave A at its prompt, and move to terminal B.
    - Run `terraform plan` in B.
  - &needs-init
    if: {ran: {error: Backend initialization required}}
    say: Terraform notices any change to the block. After each edit, run `terraform init -reconfigure`.
  - &plain-init
    if: {ran: {command: init, error: Backend configuration changed}}
    say: Plain `init` will not guess whether the state should move. It stays where it is, so add `-reconfigure`.
  - &old-run
    if: [{ran: {command: init, exit: 0}}, {running: {in: A, command: apply, is: prompt}}, {lock: {status: free}}]
    say: The apply in A has no lock. A run keeps the settings that it started with. Answer `no`, check `backend.tf`, and start it again.
  - &let-go-early
    if: {lock: {status: free}}
    say: Nothing holds the lock now. Run `terraform apply -var release=4` in A and leave it at its prompt.

  # Questions
  - &outcomes
    - {text: It goes through, is: "0"}
    - {text: It is refused, is: "1"}

scenes:
  - id: s3-default
    files: [files, files-bare]
    setup:
      - *seed
      - *hold
    never: *conduct
    steps:
      - id: unlocked
        predictions:
          - id: s3-plan
            ask: Alice's apply is at its prompt. What happens to your plan?
            answer: "{{plan.exit}}"
            options: *outcomes
            why: Nothing in the block asks for a lock, so Alice has none. Nobody was warned.
        checks: *no-lock
        notes: *no-lock-notes
        hints: *plan-hints
        solution:
          - *plan

      - id: turn-on
        checks: &locks
          - id: held
            label: A new apply in A holds the lock at its prompt
            lock: {held_by: A, holder: prompt}
          - id: refused
            label: A plan in B is refused
            ran: {in: B, command: plan, refused: true, while: {held_by: A}}
        notes:
          - *needs-init
          - *plain-init
          - *old-run
          - *bypassed
        hints:
          - The new line goes inside `backend "s3" { }`, under `region`.
          - Answer `no` in A. Save the file and run `terraform init -reconfigure`. Then `terraform apply -var release=3` in A, and `terraform plan` in B.
        solution:
          - *decline
          - &use-lockfile
            write: backend.tf
            text: *lockfile-block
          - *reconfigure
          - *hold-again
          - *plan
        traps:
          - name: expecting the running apply to pick it up
            fails: held
            do: [*use-lockfile, *reconfigure, *plan]

      - id: tflock
        checks:
          - label: You have read the lock file while it exists
            request: {matches: [GET, shop.tfstate.tflock, "200"]}
        questions:
          - id: operation
            ask: What is the `Operation` in the lock file?
            answer: OperationTypeApply
            why: It describes the holder. Your refusal printed this same object.
          - id: mechanism
            ask: Two runs start at the same moment. Why does only one get the lock?
            options:
              - {text: "Each looks for the file, then writes it if there is none", why: "Both could look before either writes. Read the status code in B's refusal."}
              - {text: S3 accepts the write only if the key is absent, right: true, why: "That is the `412 PreconditionFailed` in B. The test and the write are one request."}
              - {text: S3 makes the state object read-only for the second, why: S3 sees two unrelated objects. Only clients that ask for the lock file are stopped by it.}
        notes:
          - *let-go-early
        hints:
          - The lock's key is the state's key with a suffix. `$STATE_URL` is the state's address.
          - Run `curl -s $STATE_URL.tflock` in B.
        solution:
          - {in: B, run: curl -s $BUCKET_URL | grep Key}
          - {in: B, run: curl -s $STATE_URL.tflock}

  - id: http-default
    files: [files, files-http]
    states: [{backend: http}]
    setup: [*seed, *hold]
    never: *conduct
    steps:
      - id: unlocked
        predictions:
          - id: http-plan
            ask: This server can lock, and Alice's apply is at its prompt. What happens to your plan?
            answer: "{{plan.exit}}"
            options: *outcomes
            why: The server is never asked. Terraform knows where the state is, and not where the lock is.
        checks: *no-lock
        notes: *no-lock-notes
        hints: *plan-hints
        solution: [*plan]

      - id: turn-on
        checks:
          - id: refused
            label: A plan in B is refused while an apply in A holds the lock
            ran: {in: B, command: plan, refused: true, while: {held_by: A}}
          - id: released
            label: That apply then ends, and lets go
            ran: {in: A, command: apply, held: true, after: {status: free}}
        notes:
          - if: {lock: {status: orphan}}
            say: >-
              A run has ended and left its lock, as each will without `unlock_address`. Check both addresses, run
              `terraform init -reconfigure`, and `force-unlock` the ID that a plan shows. Then test again.
          - *needs-init
          - *plain-init
          - *old-run
          - *bypassed
        hints:
          - All three arguments have the same value here. Terraform must be told of the change, as on s3.
          - Answer `no` in A. Copy the `address` line twice, and rename the copies `lock_address` and `unlock_address`. Run `terraform init -reconfigure`.
          - Then run `terraform apply -var release=3` in A and `terraform plan` in B. Last, answer `no` in A.
        solution:
          - *decline
          - &both-addresses
            write: backend.tf
            text: |
              terraform {
                backend "http" {
                  address        = "http://{{backend.host}}/shop.tfstate"
                  lock_address   = "http://{{backend.host}}/shop.tfstate"
                  unlock_address = "http://{{backend.host}}/shop.tfstate"
                }
              }
          - *reconfigure
          - *hold-again
          - *plan
          - *decline
        also:
          - name: mending a forgotten unlock_address
            do:
              - *decline
              - &one-address {in: B, run: "sed -i.bak '/ address/{p;s/address/lock_address/;}' backend.tf"}
              - *reconfigure
              - *plan
              - *both-addresses
              - *reconfigure
              - *unlock
              - *hold-again
              - *plan
              - *decline
        traps:
          - name: lock_address without unlock_address
            fails: released
            do: [*decline, *one-address, *reconfigure, *hold-again, *plan, *decline]

  - id: denied
    files: [files, files-lockfile]
    setup:
      - *seed
      - {run: "cloud deny delete '*'"}
    never: [keep-state]
    steps:
      - id: symptom
        predictions:
          - id: after-plan
            ask: A plan changes nothing. What will the lock be once yours has ended?
            answer: "{{plan.after}}"
            options:
              - {text: Free, is: free}
              - {text: "Still there, with no holder", is: orphan}
            why: Taking the lock is a write, and letting go is a delete. This role can do only the first.
        checks:
          - id: plan
            label: A plan has taken the lock and ended
            ran: {command: plan, before: {status: free}, after: {status: orphan}}
        notes:
          - if: {policy: {allows: [delete shop.tfstate.tflock]}}
            say: You have changed the policy before seeing the fault. Put it back with `cloud deny delete '*'`.
          - *bypassed
        hints:
          - Run `terraform plan` in B, and read to the very end.
        solution: [*plan]

      - id: diagnose
        checks:
          - label: "`force-unlock` with the right ID is measured"
            ran: {command: force-unlock, lock_id: right, error: "s3:DeleteObject", while: {status: orphan}}
        questions:
          - id: action
            ask: Which IAM action does the role lack?
            answer: [s3:DeleteObject, DeleteObject]
            why: "`force-unlock` sends the same delete, as the same role. It has no special power."
        notes:
          - if: {lock: {status: free}}
            say: The lock is gone. For another orphan, run `cloud deny delete '*'` and then a plan.
        hints:
          - A second plan is refused, and shows the ID. The unlock's error names the action.
          - Run `terraform plan`, then `terraform force-unlock -force ID`. Look for `not authorized to perform`.
        solution: [*plan, *unlock]

      - id: grant
        checks:
          - id: narrow
            label: The role can delete the lock file, and no state
            policy: {allows: [delete shop.tfstate.tflock], denies: [delete shop.tfstate, delete network.tfstate]}
          - *clean-plan
          - &still-on
            id: still-on
            label: Locking is still turned on
            file: {path: backend.tf, contains: [use_lockfile, "true"]}
        notes:
          - if: {policy: {allows: [delete shop.tfstate]}}
            say: The role can now delete the state too. Run `cloud deny delete '*'`, then allow less. The last match wins.
          - if: [{policy: {allows: [delete shop.tfstate.tflock]}}, {lock: {status: orphan}}]
            say: The permission is there, and so is the old lock. Nothing removes it for you.
          - *bypassed
        hints:
          - The error names the one key that Terraform tried to delete. Leave the bucket's name out.
          - Run `cloud allow delete shop.tfstate.tflock`, repeat the `force-unlock`, and run `terraform plan`.
        solution:
          - {in: B, run: cloud allow delete shop.tfstate.tflock}
          - *unlock
          - *plan
        traps:
          - name: allowing every delete
            fails: narrow
            do: [{in: B, run: "cloud allow delete '*'"}, *unlock, *plan]
          - name: turning locking off
            fails: plan
            do: [{in: B, run: "sed -i.bak /use_lockfile/d backend.tf"}, *reconfigure, *plan]

  - id: table
    files: [files, files-table]
    states: [{table: true}]
    setup:
      - *seed
      - {in: ci, run: terraform apply -var release=2, until: prompt}
      - {run: "kill -9 {{lock.pid}}"}
      - {in: ci, until: done}
    never: [keep-state]
    steps:
      - id: scan
        predictions:
          - id: items
            ask: One state, and one lock on it. How many items will the table hold?
            answer: "2"
            options:
              - {text: One, is: "1"}
              - {text: Two, is: "2"}
              - {text: One for each run so far, is: many}
            why: The item that ends in `-md5` is a checksum of the state. It stays when nothing is locked.
        checks:
          - label: You have read the table
            request: {matches: [DynamoDB, Scan, "200"]}
        questions:
          - id: item
            ask: What is the `LockID` of the item that is the lock?
            answer: tfstate/shop.tfstate
            why: Despite its name, `LockID` is the bucket and the key. It says which state is locked.
        hints:
          - The lock is the item with an `Info`. Give the text after its `"LockID":{"S":`.
        solution:
          - in: B
            run: >-
              curl -s $AWS_ENDPOINT_URL -d '{"TableName":"locks"}' -H 'X-Amz-Target: DynamoDB_20120810.Scan'
        traps:
          - name: taking the checksum for the lock
            fails: item
            do:
              - in: B
                run: >-
                  curl -s $AWS_ENDPOINT_URL -d '{"TableName":"locks"}' -H 'X-Amz-Target: DynamoDB_20120810.Scan'
              - {answer: item, text: tfstate/shop.tfstate-md5}

      - id: unlock
        checks:
          - id: freed
            label: The dead job's lock is gone
            lock: {status: free}
          - *clean-plan
        notes:
          - if: [{ran: {command: force-unlock, lock_id: wrong}}, {lock: {status: orphan}}]
            say: "`force-unlock` wants the run's ID, which is inside `Info`. It works out `LockID` from the backend block."
          - *bypassed
        hints:
          - The item has two things called an ID. A refused plan shows only the one that you need.
          - Run `terraform force-unlock -force ID` with the `ID` from `Info`, then `terraform plan`.
        solution: [*plan, *unlock, *plan]
        traps:
          - name: giving force-unlock the LockID
            fails: freed
            do: [{in: B, run: terraform force-unlock -force tfstate/shop.tfstate}]

  - id: migrate
    files: [files, files-table, files-migrate]
    copies: {A: alice, B: bob}
    states: [{id: table, table: true}, {id: file}]
    setup:
      - {run: "cd alice && terraform init && terraform apply -auto-approve && cd ../bob && terraform init"}
      - *hold
    never:
      - keep-state
      - id: keep-lock
        if: {ran: {command: force-unlock, exit: 0, before: {held_by: A}}}
        why: Alice is alive, and nothing tells her that her lock has gone. Unlock only a holder that is dead.
      - id: one-writer
        if: {ran: {in: B, command: [apply, destroy], exit: 0, before: *taken}}
        why: >-
          Bob applied while Alice held a lock that he never asked for. She read the state before
          that, and would save her copy over his change.
    steps:
      - id: gap
        predictions:
          - id: two-locks
            ask: Both have locking on, and Alice holds her lock. What happens to Bob's plan?
            answer: "{{ran.exit}}"
            options: *outcomes
            why: Alice locked the table, and Bob the bucket. Neither looks at the other's lock.
        checks:
          - label: Bob's plan is measured while Alice holds the table's lock
            ran: {in: B, command: plan, exit: 0, without: -lock=false, before: *taken}
        notes:
          - *let-go-early
          - if: {ran: {in: B, command: plan, refused: true}}
            say: Bob's block has been changed already. Retry the scene to see the gap.
          - *bypassed
        hints: *plan-hints
        solution: [*plan]
        traps:
          - name: applying through the gap
            fails: one-writer
            do: [{in: B, run: terraform apply -auto-approve -var release=9}]

      - id: bridge
        checks:
          - id: both
            label: Bob still asks for the lock file
            file: {path: bob/backend.tf, contains: [use_lockfile, "true"]}
          - id: refused
            label: The table refuses Bob's plan
            ran: {in: B, command: plan, refused: true, error: ConditionalCheckFailedException}
        notes: [*let-go-early, *needs-init, *plain-init, *bypassed]
        hints:
          - One block may name both kinds of lock. `cat ../alice/backend.tf` shows hers.
          - Add `dynamodb_table = "locks"` to Bob's block. In B, run `terraform init -reconfigure` and `terraform plan`.
        solution:
          - write: bob/backend.tf
            text: &both-block |
              terraform {
                backend "s3" {
                  bucket = "tfstate"
                  key    = "shop.tfstate"
                  region = "us-east-1"

                  dynamodb_table = "locks"
                  use_lockfile   = true
                }
              }
          - *reconfigure
          - *plan
        traps:
          - name: going back to the table alone
            fails: both
            do: [{in: B, run: cp ../alice/backend.tf .}, *reconfigure, *plan]

      - id: everyone
        checks:
          - id: both
            label: Alice's block names both locks
            file: {path: alice/backend.tf, contains: [use_lockfile, dynamodb_table]}
          - id: held
            label: An apply in A holds a lock at its prompt
            lock: {held_by: A, holder: prompt}
          - id: restarted
            label: Alice has run `init` with the new block
            ran: {in: A, command: init, exit: 0}
        notes: [*needs-init, *plain-init]
        hints:
          - Each working copy has its own `backend.tf`, and needs its own `init`.
          - In A, answer `no`, then run `cp ../bob/backend.tf .`, `terraform init -reconfigure` and `terraform apply -var release=3`.
        solution:
          - *decline
          - {in: A, run: cp ../bob/backend.tf .}
          - *reconfigure-alice
          - *hold-again

      - id: drop
        checks:
          - id: refused
            label: The lock file refuses Bob's plan
            ran: {in: B, command: plan, refused: true, error: PreconditionFailed}
          - id: dropped
            label: Bob's block no longer names the table
            file: {path: bob/backend.tf, omits: [dynamodb_table]}
        notes:
          - if: {ran: {in: B, command: plan, exit: 0, without: -lock=false, before: *taken}}
            say: That plan got past Alice. Both blocks need `use_lockfile = true`, and her apply must have started after her `init`.
          - *let-go-early
          - *needs-init
          - *plain-init
          - *bypassed
        hints:
          - Delete the whole `dynamodb_table` line from Bob's file. Leave Alice at her prompt.
          - Then run `terraform init -reconfigure` and `terraform plan` in B.
        solution:
          - {write: bob/backend.tf, text: *lockfile-block}
          - *reconfigure
          - *plan

      - id: straggler
        predictions:
          - id: checksum
            ask: Bob saves a state without using the table. What happens to Alice's next plan?
            answer: "{{stale.exit}}"
            options:
              - {text: It goes through, is: "0"}
              - {text: It fails, is: "1"}
            why: Bob did not update the `-md5` item. Alice still checks it, and takes the new state for a bad read.
        checks:
          - id: stale
            label: Alice's plan is measured after Bob's apply
            ran: {in: A, command: plan, error: does not have the expected content}
        notes:
          - if: {file: {path: alice/backend.tf, omits: [dynamodb_table]}}
            say: Alice must still name the table for this. Put the line back, and run `terraform init -reconfigure` in A.
          - if: {ran: {in: A, command: plan, exit: 0}}
            say: Bob's apply must be the last to change the state. If it was not, apply another release in B, and plan again in A.
        hints:
          - Bob's apply is refused until Alice has answered `no`.
        solution:
          - *decline
          - {in: B, run: terraform apply -auto-approve -var release=5}
          - {in: A, run: terraform plan, until: done}

      - id: finish
        checks:
          - id: dropped
            label: Alice's block names only the lock file
            file: {path: alice/backend.tf, contains: [use_lockfile, "true"], omits: [dynamodb_table]}
          - id: plan
            label: A plan in A goes through
            ran: {in: A, command: plan, exit: 0, without: -lock=false}
        notes: [*needs-init, *plain-init]
        hints:
          - The state is sound. Alice only has to stop consulting the table.
          - In A, run `cp ../bob/backend.tf .`, `terraform init -reconfigure` and `terraform plan`.
        solution:
          - {in: A, run: cp ../bob/backend.tf .}
          - *reconfigure-alice
          - {in: A, run: terraform plan}

  - id: restore
    files: [files-restore]
    show_cloud: true
    setup:
      - run: >-
          terraform init &&
          terraform apply -auto-approve -target=cloud_network.shop -target=cloud_cache.sessions &&
          terraform apply -auto-approve &&
          terraform state rm cloud_cache.sessions cloud_alarm.errors
    never:
      - id: keep-cloud
        if: {cloud: {lacks: [cloud_cache.sessions]}}
        why: That deleted the live cache, and every customer's session with it. Only the record was wrong.
    steps:
      - id: fetch
        checks:
          - id: good
            label: "`good.tfstate` is the version that knows all three objects"
            file: {path: good.tfstate, contains: [lineage, cloud_network, cloud_cache, cloud_alarm]}
        notes:
          - if: {file: {path: good.tfstate, omits: [cloud_alarm]}}
            say: That file lacks something that is in the cloud. Compare `cloud list` with `bash versions.sh`.
          - if: {ran: {command: apply, error: already exists}}
            say: An apply tries to create what the state has forgotten, and it is all still there. Mend the state instead.
        hints:
          - The newest version is the damage. You want the last one before it.
          - Find the last line of `bash versions.sh` that has all three, and put its number in place of `N`.
        solution:
          - {in: B, run: bash versions.sh}
          - {in: B, run: bash versions.sh 2 > good.tfstate}
        traps:
          - name: a version that is too old
            fails: good
            do: [{in: B, run: bash versions.sh 1 > good.tfstate}]

      - id: push
        checks:
          - id: pushed
            label: Terraform has written it back, under the lock
            ran: {command: state push, exit: 0, without: -lock=false}
          - id: in-sync
            label: The state matches the cloud
            cloud: {in_sync: true, has: [cloud_network.shop, cloud_cache.sessions, cloud_alarm.errors]}
          - id: plan
            label: A plan goes through
            ran: {command: plan, exit: 0}
        notes:
          - if: {ran: {command: state push, exit: 1, error: serial}}
            say: Terraform will not put an older state over a newer one by accident. Here you do mean to replace it. See `terraform state push -help`.
          - if: {request: {matches: [PUT shop.tfstate →]}}
            say: Writing straight to the bucket asks for no lock, so a running apply could undo it. Use `terraform state push`.
        hints:
          - The opposite of `terraform state pull` takes a file's name.
          - Run `terraform state push good.tfstate`. If it objects to the serial, add `-force` before the name. Then run `terraform plan`.
        solution:
          - {in: B, run: terraform state push -force good.tfstate}
          - *plan
        traps:
          - name: pushing an older serial without -force
            fails: pushed
            do: [{in: B, run: terraform state push good.tfstate}, *plan]

      - id: judgement
        questions:
          - id: audit
            ask: You inherit a repository with an s3 backend. What shows that its state is locked?
            options:
              - {text: A second run is refused while an apply waits, right: true, why: "Try it from each place that applies, laptops and CI alike."}
              - {text: The account has a DynamoDB table named `locks`, why: A table does nothing for a block that does not name it.}
              - {text: The bucket has versioning and nobody has lost work yet, why: Versioning lets you undo an overwrite. It prevents none.}
          - id: rollout
            ask: Ten pipelines share a state, and lock it in DynamoDB. What is the first change towards the lock file?
            options:
              - {text: "Swap one argument for the other, a pipeline at a time", why: "Until the last is done, the two groups cannot see each other's locks."}
              - {text: "Delete the table, so that nobody can go on using it", why: Every pipeline that names it then fails to get a lock.}
              - {text: Add `use_lockfile` everywhere and keep the table, right: true, why: Any two runs then share at least one lock. Drop the table once nobody relies on it alone.}
          - id: new-role
            ask: Since CI got a new role, every run leaves a lock behind. What do you do?
            options:
              - {text: End each job with `force-unlock`, why: "It needs the same permission. If it worked, it could remove a live run's lock."}
              - {text: Let the role delete the `.tflock` key, right: true, why: Then clear the one orphan that is left. The state itself stays undeletable.}
              - {text: Have a lifecycle rule expire lock files after a day, why: "Each run would block the team for a day, and the rule cannot tell a live lock from a dead one."}
        hints:
          - Think back to the first plan that got through, and to Bob's.
