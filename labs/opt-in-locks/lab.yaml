format: 1
id: opt-in-locks
title: Locks on s3 and http
summary: Test the locks of s3 and http, work with a narrow role, leave DynamoDB safely and restore a version.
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
  # How init records the settings in force, whatever the block's spacing and comments.
  - &with-lockfile '"use_lockfile": true'
  - &with-table '"dynamodb_table": "locks"'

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
      label: A plan in B has run meanwhile
      ran: {in: B, command: plan, exit: 0, without: -lock=false}
  - &clean-plan
    id: plan
    label: A plan goes through, and leaves no lock behind
    ran: {command: plan, exit: 0, without: -lock=false, while: {status: free}}

  # Notes, cautions and hints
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
  - &killed-alice
    if: {ran: {in: A, signal: KILL}}
    say: >-
      You killed Alice's apply. That leaves any lock that it has behind, and in mid-apply it loses
      the record of what was made. Ask a live run to stop, or wait for it.
  - &beside-alice
    if:
      - ran: {in: B, command: [apply, destroy], exit: 0}
      - running: {in: A, command: apply, is: prompt}
      - lock: {status: free}
    say: >-
      You applied while Alice's apply was under way with no lock. She read the state before your
      change, and would save her copy over it. Test a lock with a plan, which writes no state.
  - &past-the-lock
    if: {ran: {command: [apply, destroy], flags: -lock=false, exit: 0, before: *taken}}
    say: >-
      You wrote the state with `-lock=false` while it was locked. A live holder would save its own
      copy over your change. Wait for a live holder, and unlock a dead one.
  - &around-alice [*killed-alice, *beside-alice, *past-the-lock]

  # Questions
  - &outcomes
    - {text: It goes through, is: "0"}
    - {text: It is refused, is: "1"}

scenes:
  - id: s3-default
    files: [files, files-bare]
    # The lock line would answer the prediction.
    hide_lock: true
    setup:
      - *seed
      - *hold
    never: *conduct
    steps:
      - id: unlocked
        predictions:
          - id: s3-plan
            ask: An s3 backend block names a bucket, a key and a region. Alice's apply is at its prompt. What happens to your plan?
            answer: "{{plan.exit}}"
            options: *outcomes
            why: Nothing in the block asks for a lock, so Alice has none. Nobody was warned.
        checks: *no-lock
        notes: *no-lock-notes
        cautions: *around-alice
        hints: *plan-hints
        solution:
          - *plan
        also:
          - name: applying beside her first
            cautioned: true
            do: [&apply-in-b {in: B, run: terraform apply -auto-approve -var release=9}, *plan]

      - id: turn-on
        checks:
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
        cautions:
          - if: [{lock: {held_by: A}}, {file: {path: backend.tf, omits: [use_lockfile]}}]
            say: >-
              Locking is on in this folder only, since the setting is not in `backend.tf`. A colleague
              who runs a plain `init` takes no lock. Put it in the block, which everyone shares.
          - *killed-alice
          - *beside-alice
          - *past-the-lock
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
        also:
          - name: interrupting Alice, and starting afresh
            do:
              - {in: A, press: ctrl-c, until: done}
              - *use-lockfile
              - {in: B, run: rm -r .terraform && terraform init}
              - *hold-again
              - *plan
          - name: giving the setting to init alone
            cautioned: true
            do: [*decline, {in: B, run: terraform init -reconfigure -backend-config=use_lockfile=true}, *hold-again, *plan]
        traps:
          - name: expecting the running apply to pick it up
            fails: held
            do: [*use-lockfile, *reconfigure, *plan]

      - id: tflock
        checks:
          - label: You have read the lock file while it exists
            missing: you have not fetched that object yet
            request: {matches: [GET, shop.tfstate.tflock, "200"]}
        questions:
          - id: operation
            ask: What is the `Operation` in the lock file that Alice's apply wrote? Give the whole value.
            answer: OperationTypeApply
            why: It describes the holder. Your refusal printed this same object.
          - id: mechanism
            ask: Two runs with `use_lockfile` start at the same moment. Why does only one get the lock?
            options:
              - {text: "Each looks for the file, then writes it if there is none", why: "Both could look before either writes. Read the status code in B's refusal."}
              - {text: S3 accepts the write only if the key is absent, right: true, why: "That is the `412 PreconditionFailed` in B. The test and the write are one request."}
              - {text: S3 makes the state object read-only for the second, why: S3 sees two unrelated objects. Only clients that ask for the lock file are stopped by it.}
        notes:
          - *let-go-early
        cautions: [*killed-alice, *past-the-lock]
        hints:
          - The lock's key is the state's key with a suffix, which the listing shows.
          - In B, run `aws s3 cp s3://tfstate/shop.tfstate.tflock -`, or `curl -s $STATE_URL.tflock`.
        solution:
          - {in: B, run: curl -s $BUCKET_URL | grep Key}
          - {in: B, run: curl -s $STATE_URL.tflock}
        also:
          - name: aws
            needs: [aws]
            do: [{in: B, run: "aws s3 ls s3://tfstate && aws s3 cp s3://tfstate/shop.tfstate.tflock -", until: done}]

  - id: http-default
    files: [files, files-http]
    states: [{backend: http}]
    hide_lock: true
    setup: [*seed, *hold]
    never: *conduct
    steps:
      - id: unlocked
        predictions:
          - id: http-plan
            ask: An http backend block gives the `address` of a server that can lock. Alice's apply is at its prompt. What happens to your plan?
            answer: "{{plan.exit}}"
            options: *outcomes
            why: The server is never asked. Terraform knows where the state is, and not where the lock is.
        checks: *no-lock
        notes: *no-lock-notes
        cautions: *around-alice
        hints: *plan-hints
        solution: [*plan]

      - id: turn-on
        checks:
          - id: refused
            label: A plan in B is refused while an apply in A holds the lock
            ran: {in: B, command: plan, refused: true, while: {held_by: A}}
          - id: released
            label: That apply then ends, and lets go
            missing: it must hold the lock, then end and leave none behind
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
        cautions:
          - if: [{lock: {held_by: A}}, {file: {path: backend.tf, omits: [lock_address]}}]
            say: >-
              The lock's addresses are not in `backend.tf`, so any run that is not given them takes no
              lock, and says nothing. Put them in the block, or make sure that every run gets them.
          - *killed-alice
          - *beside-alice
          - *past-the-lock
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
          - name: setting the addresses in the environment
            cautioned: true
            do:
              - *decline
              - {in: A, run: &export export TF_HTTP_LOCK_ADDRESS=$STATE_URL TF_HTTP_UNLOCK_ADDRESS=$STATE_URL}
              - {in: B, run: *export}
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
            ask: A role may read and write a bucket, and delete nothing. It runs a plan with `use_lockfile`. What will the lock be afterwards?
            answer: "{{plan.after}}"
            options:
              - {text: Free, is: free}
              - {text: "Still there, with no holder", is: orphan}
            why: Taking the lock is a write, and letting go is a delete. This role can do only the first.
        checks:
          - id: plan
            label: A plan has taken the lock and ended
            missing: run it with locking on, and with the policy as you found it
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
          - label: "`force-unlock` has been tried with the right ID"
            missing: give it the ID that a refused plan shows, and confirm with `yes` or `-force`
            ran: {command: force-unlock, lock_id: right, error: "s3:DeleteObject", while: {status: orphan}}
        questions:
          - id: action
            ask: S3 refuses the role's `force-unlock`. Which IAM action does the role lack?
            answer: [s3:DeleteObject, DeleteObject]
            why: "`force-unlock` sends the same delete, as the same role. It has no special power."
        notes:
          - if: {lock: {status: free}}
            say: The lock is gone. For another orphan, run `cloud deny delete '*'` and then a plan.
        cautions: [*past-the-lock]
        hints:
          - A second plan is refused, and shows the ID. The unlock's error names the action.
          - Run `terraform plan`, then `terraform force-unlock -force ID`. Look for `not authorized to perform`.
        solution: [*plan, *unlock]

      - id: grant
        checks:
          - id: narrow
            label: The role can delete the lock file, and no state
            missing: the policy must allow deleting the lock's key, and no state of this stack or another
            policy: {allows: [delete shop.tfstate.tflock], denies: [delete shop.tfstate, delete network.tfstate]}
          - *clean-plan
          - &still-on
            id: still-on
            label: Locking is still turned on
            missing: put `use_lockfile = true` back in the block
            file: {path: backend.tf, contains: [use_lockfile, "true"]}
        notes:
          - if: {policy: {allows: [delete shop.tfstate]}}
            say: The role can now delete the state too. Run `cloud deny delete '*'`, then allow less. The last match wins.
          - if: [{policy: {allows: [delete shop.tfstate.tflock]}}, {lock: {status: orphan}}]
            say: The permission is there, and so is the old lock. Nothing removes it for you.
          - *bypassed
        cautions:
          - if: {request: {matches: [DELETE shop.tfstate.tflock, "204"]}}
            say: >-
              You deleted the lock file by hand, which removes whichever lock is there at that moment.
              `force-unlock` checks the ID first, so it leaves a newer run's lock alone.
          - *past-the-lock
        hints:
          - The error names the one key that Terraform tried to delete. Leave the bucket's name out.
          - Run `cloud allow delete shop.tfstate.tflock`, repeat the `force-unlock`, and run `terraform plan`.
        solution:
          - {in: B, run: cloud allow delete shop.tfstate.tflock}
          - *unlock
          - *plan
        also:
          - name: allowing every lock file
            do: [{in: B, run: "cloud allow delete '*.tflock'"}, *unlock, *plan]
          - name: deleting the lock file with aws
            needs: [aws]
            cautioned: true
            do:
              - {in: B, run: cloud allow delete shop.tfstate.tflock}
              - {in: B, run: "aws s3 rm s3://tfstate/shop.tfstate.tflock", until: done}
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
            ask: A DynamoDB lock table serves one state, which is locked. How many items will the table hold?
            answer: "2"
            options:
              - {text: One, is: "1"}
              - {text: Two, is: "2"}
              - {text: One for each run so far, is: many}
            why: The item that ends in `-md5` is a checksum of the state. It stays when nothing is locked.
        checks:
          - label: You have read the table
            missing: it takes a scan, which lists every item
            request: {matches: [DynamoDB, Scan, "200"]}
        questions:
          - id: item
            ask: In the DynamoDB table, what is the `LockID` of the item that is the lock?
            answer: tfstate/shop.tfstate
            why: Despite its name, `LockID` is the bucket and the key. It says which state is locked.
        hints:
          - The lock is the item with an `Info`. Give its `LockID`, which is not the `ID` inside `Info`.
        solution:
          - in: B
            run: >-
              curl -s $AWS_ENDPOINT_URL -d '{"TableName":"locks"}' -H 'X-Amz-Target: DynamoDB_20120810.Scan'
        also:
          - name: aws
            needs: [aws]
            do: [{in: B, run: aws dynamodb scan --table-name locks --query Items --output text, until: done}]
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
        cautions:
          - if: {request: {matches: [DeleteItem tfstate/shop.tfstate → 200]}}
            say: >-
              You deleted the lock's item by hand, which removes whichever lock is there at that moment.
              `force-unlock` checks the ID first, so it leaves a newer run's lock alone.
          - if: {request: {matches: [DeleteItem tfstate/shop.tfstate-md5 → 200]}}
            say: >-
              You deleted the `-md5` item, which was no lock. Until the next write, nothing checks that
              the state in the bucket is the one that was last saved. Leave that item alone.
          - *past-the-lock
        hints:
          - The item has two things called an ID. A refused plan shows only the one that you need.
          - Run `terraform force-unlock -force ID` with the `ID` from `Info`, then `terraform plan`.
        solution: [*plan, *unlock, *plan]
        also:
          - name: deleting the item with aws
            needs: [aws]
            cautioned: true
            do:
              - {in: B, run: "aws dynamodb delete-item --table-name locks --key '{\"LockID\":{\"S\":\"tfstate/shop.tfstate\"}}'", until: done}
              - *plan
          # The delete is conditional, so its caution also proves that the second item is there.
          - name: deleting the checksum too
            cautioned: true
            do:
              - in: B
                run: >-
                  curl -s $AWS_ENDPOINT_URL -H 'X-Amz-Target: DynamoDB_20120810.DeleteItem'
                  -d '{"TableName":"locks","Key":{"LockID":{"S":"tfstate/shop.tfstate-md5"} },"ConditionExpression":"attribute_exists(Digest)"}'
              - *unlock
              - *plan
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
      - *keep-lock
      - id: one-writer
        if: {ran: {in: B, command: [apply, destroy], exit: 0, before: *taken}}
        why: >-
          Bob applied while Alice held a lock that he never asked for. She read the state before
          that, and would save her copy over his change.
    steps:
      - id: gap
        predictions:
          - id: two-locks
            ask: Alice holds a state's DynamoDB lock. Bob has only `use_lockfile`. What happens to his plan?
            answer: "{{ran.exit}}"
            options: *outcomes
            why: Alice locked the table, and Bob the bucket. Neither looks at the other's lock.
        checks:
          - label: Bob has planned while Alice holds the table's lock
            ran: {in: B, command: plan, exit: 0, without: -lock=false, before: *taken}
        notes:
          - *let-go-early
          - if: {ran: {in: B, command: plan, refused: true}}
            say: Bob's block has been changed already. Retry the scene to see the gap.
          - *bypassed
        cautions: [*killed-alice]
        hints: *plan-hints
        solution: [*plan]
        traps:
          - name: applying through the gap
            fails: one-writer
            do: [*apply-in-b]

      - id: bridge
        checks:
          - id: both
            label: Bob still asks for the lock file
            missing: his block must keep `use_lockfile = true`
            file: {path: bob/.terraform/terraform.tfstate, contains: [*with-lockfile]}
          - id: refused
            label: The table refuses Bob's plan
            missing: Bob must ask for the table's lock too, and plan while Alice holds it
            ran: {in: B, command: plan, refused: true, error: ConditionalCheckFailedException}
        notes: [*let-go-early, *needs-init, *plain-init, *bypassed]
        cautions: [*killed-alice]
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
          - id: held
            label: An apply in A holds the table's lock at its prompt
            missing: Alice's block must name the table, and her apply must wait at its prompt
            lock: {of: table, held_by: A, holder: prompt}
          - id: both
            label: The same apply holds the lock file
            missing: it takes an apply that starts after Alice's `init` with both settings
            lock: {of: file, held_by: A, holder: prompt}
        notes:
          - *needs-init
          - *plain-init
          - if: [{ran: {in: A, command: init, exit: 0}}, {running: {in: A, command: apply, is: prompt}}]
            say: That apply took only one of the locks. Answer `no`, and check that Alice's `backend.tf` has both settings.
        cautions: [*killed-alice]
        hints:
          - Each working copy has its own `backend.tf`, and needs its own `init`.
          - In A, answer `no`, then run `cp ../bob/backend.tf .`, `terraform init -reconfigure` and `terraform apply -var release=3`.
        solution:
          - *decline
          - {in: A, run: cp ../bob/backend.tf .}
          - *reconfigure-alice
          - *hold-again
        also:
          - name: editing her block while she waits
            do: [{write: alice/backend.tf, text: *both-block}, *decline, *reconfigure-alice, *hold-again]
        traps:
          - name: naming the lock file with it turned off
            fails: both
            do: [*decline, {in: A, run: sed s/true/false/ ../bob/backend.tf > backend.tf}, *reconfigure-alice, *hold-again]
          - name: commenting the table out
            fails: held
            do: [*decline, {in: A, run: "sed 's/dynamodb/# &/' ../bob/backend.tf > backend.tf"}, *reconfigure-alice, *hold-again]

      - id: drop
        checks:
          - id: refused
            label: The lock file refuses Bob's plan
            missing: Bob must ask for the lock file, and plan while Alice holds it
            ran: {in: B, command: plan, refused: true, error: PreconditionFailed}
          - id: dropped
            label: Bob no longer uses the table
            missing: take it out of his block, and run `init` in B
            file: {path: bob/.terraform/terraform.tfstate, omits: [*with-table]}
        notes:
          - if: {ran: {in: B, command: plan, exit: 0, without: -lock=false, before: *taken}}
            say: That plan got past Alice. Both blocks need `use_lockfile = true`, and her apply must have started after her `init`.
          - *let-go-early
          - *needs-init
          - *plain-init
          - *bypassed
        cautions: [*killed-alice]
        hints:
          - Delete the `dynamodb_table` line from Bob's file. Leave Alice at her prompt.
          - Then run `terraform init -reconfigure` and `terraform plan` in B.
        solution:
          - {write: bob/backend.tf, text: *lockfile-block}
          - *reconfigure
          - *plan
        also:
          - name: commenting the line out
            do: [{in: B, run: "sed -i.bak 's/dynamodb/# &/' backend.tf"}, *reconfigure, *plan]
        traps:
          - name: deleting Alice's lock file
            fails: keep-lock
            do: [{in: B, run: curl -s -X DELETE $STATE_URL.tflock}]

      - id: straggler
        predictions:
          - id: checksum
            ask: Alice uses the table and the lock file. Bob applies with the lock file alone. What happens to her next plan?
            answer: "{{stale.exit}}"
            options:
              - {text: It goes through, is: "0"}
              - {text: It fails, is: "1"}
            why: Bob did not update the `-md5` item. Alice still checks it, and takes the new state for a bad read.
        checks:
          - id: stale
            label: Alice has planned after Bob's apply
            missing: Bob's apply must change the state first, and her plan must be left to end
            ran: {in: A, command: plan, error: does not have the expected content}
        notes:
          - if: {file: {path: alice/.terraform/terraform.tfstate, omits: [*with-table]}}
            say: Alice must still name the table for this. Put the line back, and run `terraform init -reconfigure` in A.
          - if: {ran: {in: A, command: plan, exit: 0}}
            say: Bob's apply must be the last to change the state. If it was not, apply another release in B, and plan again in A.
          - if: {ran: {in: B, command: apply, exit: 0}}
            say: Now plan in A. Give it ten seconds or so.
        cautions: [*killed-alice]
        hints:
          - Bob's apply is refused until Alice has answered `no`.
        solution:
          - *decline
          - {in: B, run: terraform apply -auto-approve -var release=5}
          - {in: A, run: terraform plan, until: done}

      - id: finish
        checks:
          - id: dropped
            label: Alice uses only the lock file
            missing: her block must keep the lock file and lose the table, and then needs an `init`
            file: {path: alice/.terraform/terraform.tfstate, contains: [*with-lockfile], omits: [*with-table]}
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
      - keep-state
      - id: keep-alarm
        if: {cloud: {lacks: [cloud_alarm.errors]}}
        why: That deleted the live alarm, so nobody would hear of the shop's errors. Only the record was wrong.
      - id: keep-cloud
        if: {cloud: {lacks: [cloud_cache.sessions]}}
        why: That deleted the live cache, and every customer's session with it. Only the record was wrong.
    steps:
      - id: fetch
        checks:
          - id: good
            label: "`good.tfstate` is the version that knows all three objects"
            missing: save a version that records the network, the cache and the alarm under that name
            file: {path: good.tfstate, contains: [lineage, cloud_network, cloud_cache, cloud_alarm]}
        notes:
          - if: [{request: {matches: [by version, "404"]}}, {file: {path: good.tfstate, exists: false}}]
            say: No version has that ID. Give the whole of one from the listing, from `3/` to `=`, with no line break in it.
          - if: {file: {path: good.tfstate, omits: [cloud_alarm]}}
            say: That file lacks something that is in the cloud. Compare it with `cloud list`, and try another version.
          - if: {ran: {command: apply, error: already exists}}
            say: An apply tries to create what the state has forgotten, and it is all still there. Mend the state instead.
        hints:
          - The newest version is the damage. You want the last one before it.
          - Run `bash versions.sh`, and find the last line that has all three. With its number as `N`, run `bash versions.sh N > good.tfstate`.
        solution:
          - {in: B, run: bash versions.sh}
          - {in: B, run: bash versions.sh 2 > good.tfstate}
        also:
          - name: aws
            needs: [aws]
            do:
              - in: B
                until: done
                run: >-
                  ID=$(aws s3api list-object-versions --bucket tfstate --output text
                  --query "Versions[?Key=='shop.tfstate'].[LastModified,Size,VersionId]" | sort -nk2 | tail -1 | cut -f3)
              - {in: B, run: aws s3api get-object --bucket tfstate --key shop.tfstate --version-id $ID good.tfstate, until: done}
        traps:
          - name: a version that is too old
            fails: good
            do: [{in: B, run: bash versions.sh 1 > good.tfstate}]

      - id: push
        checks:
          - id: in-sync
            label: The state matches the cloud
            cloud: {in_sync: true, has: [cloud_network.shop, cloud_cache.sessions, cloud_alarm.errors]}
          - id: plan
            label: A plan goes through
            ran: {command: plan, exit: 0}
        notes:
          - if: {ran: {command: state push, exit: 1, error: serial}}
            say: Terraform will not put an older state over a newer one by accident. Here you do mean to replace it. See `terraform state push -help`.
          - if: {ran: {command: apply, error: already exists}}
            say: An apply tries to create what the state has forgotten, and it is all still there. Mend the state instead.
        cautions:
          - if: {request: {matches: [PUT shop.tfstate → 200]}}
            say: Writing straight to the bucket asks for no lock, so a running apply could have undone it. `terraform state push` takes the lock.
          - if: {ran: {command: [state push, import], flags: -lock=false, exit: 0}}
            say: You wrote the state with `-lock=false`, so a running apply could have undone it. Let a restore take the lock.
        hints:
          - The opposite of `terraform state pull` takes a file's name.
          - Run `terraform state push good.tfstate`. If it objects to the serial, add `-force` before the name. Then run `terraform plan`.
        solution:
          - {in: B, run: terraform state push -force good.tfstate}
          - *plan
        also:
          - name: importing both
            do:
              - {in: B, run: terraform import cloud_cache.sessions sessions && terraform import cloud_alarm.errors errors}
              - *plan
          - name: uploading the file
            cautioned: true
            do: [{in: B, run: curl -s -T good.tfstate $STATE_URL}, *plan]
        traps:
          - name: pushing an older serial without -force
            fails: in-sync
            do: [{in: B, run: terraform state push good.tfstate}, *plan]
          - name: deleting the alarm to make it again
            fails: keep-alarm
            do: [{in: B, run: cloud delete cloud_alarm.errors}]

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
            ask: Since CI got a new role, every run leaves a lock file behind on S3. What do you do?
            options:
              - {text: End each job with `force-unlock`, why: "It needs the same permission. If it worked, it could remove a live run's lock."}
              - {text: Let the role delete the `.tflock` key, right: true, why: Then clear the one orphan that is left. The state itself stays undeletable.}
              - {text: Have a lifecycle rule expire lock files after a day, why: "Each run would block the team for a day, and the rule cannot tell a live lock from a dead one."}
        hints:
          - Think back to the first plan that got through, and to Bob's.
