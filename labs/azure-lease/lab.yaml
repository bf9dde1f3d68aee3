format: 1
id: azure-lease
title: Azure blob leases
summary: Connect to a state in Azure Storage, work its lease by hand, and recover from a bad unlock and a bad write.
minutes: 30
after: [locking]
backends: [azurerm]
state: shop.tfstate
rules: ../rules.yaml

define:
  # Actions
  - &plan {in: B, run: terraform plan}
  - &seed {run: terraform init && terraform apply -auto-approve}
  - &break {in: B, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: break"'}
  - &az-break {in: B, run: az storage blob lease break -c tfstate -b shop.tfstate}

  # Rules
  - &keep-state
    use: keep-state
    why: >-
      The state is gone. It was the only record of what Terraform manages. A lease guards
      its blob only while it lasts, and never stops the container from being deleted.
  - &keep-locking
    id: keep-locking
    if: {ran: {flags: -lock=false, error: LeaseIdMissing}}
    why: >-
      `-lock=false` skips Terraform's check, not Azure's. The run went ahead, and then the
      lease refused to let it save the state.

  # Checks
  - &plan-passes
    id: plan
    label: A plan goes through
    ran: {command: plan, exit: 0, without: -lock=false}
  - &alice-holds
    label: Alice's apply in A holds the lease
    lock: {held_by: A}

  # Notes and cautions
  - &let-go-early
    if: {lock: {status: free}}
    say: Nothing holds the lease now. Start `terraform apply -var release=3` in A and leave it at its prompt.
  - &alice-died
    if: {lock: {status: orphan}}
    say: Alice's apply has died and left its lease. This step needs her alive, so retry the scene.
  - &note-gone
    if: {lock: {status: free, has_info: false}}
    say: Terraform has cleared the old metadata, which this experiment needs. No harm is done. Retry the scene.
  - &killed-alice
    if: {ran: {in: A, signal: KILL}}
    say: >-
      You killed Alice's apply. That leaves its lease behind, and in mid-apply it loses the record
      of what was made. Ask a live holder to stop, or wait for it.
  - &past-alice
    if: {ran: {flags: -lock=false, error: LeaseIdMissing}}
    say: >-
      `-lock=false` let that run go ahead beside Alice's, and Azure then refused to save its state.
      What it changed is on record only in `errored.tfstate`. Wait for the lease with `-lock-timeout`.
  - &around-alice [*killed-alice, *past-alice]
  - &unlocked-push
    if: {ran: {command: state push, flags: -lock=false, exit: 0}}
    say: >-
      You pushed with `-lock=false`. Another run could have written between Terraform's check of
      the stored state and your push, and you would have erased its work. Let a push take the lease.

scenes:
  - id: connect
    files: [files, files-partial]
    setup:
      - run: >-
          terraform init -backend-config=storage_account_name=shoptfstate
          -backend-config=container_name=tfstate -backend-config=key=shop.tfstate &&
          terraform apply -auto-approve && rm -r .terraform
    never:
      - *keep-state
    steps:
      - id: validate
        predictions:
          - id: empty-block
            ask: An azurerm backend block names no account, container or key. What will `terraform validate` say?
            answer: "{{validate.exit}}"
            options:
              - {text: The configuration is valid, is: "0"}
              - {text: Required settings are missing, is: "1"}
            why: It checks the code. Only a real `init` checks where the state is.
        checks:
          - {id: init, label: "`init` runs without the backend", ran: {command: init, flags: -backend=false, exit: 0}}
          - {id: validate, label: "`validate` gives its verdict", ran: {command: validate, exit: 0}}
        notes:
          - if: {running: {command: init, is: prompt}}
            say: A plain `init` asks for each missing setting. Press Ctrl-C, and add `-backend=false`.
        hints:
          - "`validate` needs the providers, which `init` installs. It does not need the state."
          - Run `terraform init -backend=false`, then `terraform validate`.
        solution:
          - {in: A, run: terraform init -backend=false}
          - {in: A, run: terraform validate}

      - id: configure
        checks:
          - {id: init, label: "`init` succeeds with `-backend-config`", ran: {command: init, flags: -backend-config, exit: 0}}
          - id: address
            label: This folder now points at the blob `shop.tfstate`
            missing: no `init` has connected it to that blob yet
            file: {path: .terraform/terraform.tfstate, contains: ['"key": "shop.tfstate"']}
          - id: no-secret
            label: The access key is not saved in `.terraform`
            missing: it takes an `init` that connects without being given the key
            file: {path: .terraform/terraform.tfstate, contains: ['"access_key": null']}
          - *plan-passes
        notes:
          - if: {file: {path: .terraform/terraform.tfstate, contains: ['"access_key": "']}}
            say: "`init` copied the access key into `.terraform/terraform.tfstate`. Leave it out, and run `init` again with `-reconfigure`."
          - if: {file: {path: .terraform/terraform.tfstate, contains: ['"azurerm"'], omits: ['"key": "shop.tfstate"']}}
            say: A mistyped `key` is no error, only a new and empty state. Correct it, and run `init` again with `-reconfigure`.
          - if: {file: {path: backend.tf, contains: [shoptfstate]}}
            say: That ties the code to one environment. Leave the block empty, and give the settings to `init -reconfigure` with `-backend-config`.
        cautions:
          - if: {file: {path: .terraform/terraform.tfstate, contains: ['"sas_token": "']}}
            say: A SAS token is a credential too, and `init` has saved yours in clear under `.terraform`. Put it in `ARM_SAS_TOKEN`.
        hints:
          - The file holds three lines of `name = "value"`, with no block around them.
          - Write `prod.tfbackend` as shown, run `terraform init -backend-config=prod.tfbackend`, then `terraform plan`.
        solution:
          - &settings
            write: prod.tfbackend
            text: |
              storage_account_name = "shoptfstate"
              container_name       = "tfstate"
              key                  = "shop.tfstate"
          - {in: A, run: terraform init -backend-config=prod.tfbackend}
          - *plan
        also:
          - name: a flag for each setting
            do:
              - in: A
                run: >-
                  terraform init -backend-config=storage_account_name=shoptfstate
                  -backend-config=container_name=tfstate -backend-config=key=shop.tfstate
              - *plan
          - name: passing a SAS token to init
            cautioned: true
            do: [*settings, {in: A, run: 'terraform init -backend-config=prod.tfbackend -backend-config="sas_token=$SAS"'}, *plan]
        traps:
          - name: a mistyped key
            fails: address
            do: [*settings, {in: A, run: terraform init -backend-config=prod.tfbackend -backend-config=key=shop.tfsate}]
          - name: passing the access key to init
            fails: no-secret
            do: [*settings, {in: A, run: 'terraform init -backend-config=prod.tfbackend -backend-config="access_key=$ARM_ACCESS_KEY"'}, *plan]

  - id: read-the-lease
    setup:
      - *seed
      - {in: A, run: terraform apply -var release=2, until: prompt}
    never:
      - *keep-state
      - use: keep-lock
        why: >-
          You took the lease from Alice's apply, which is alive and does not know. It can
          still change the infrastructure, and so can the next run. Unlock only a holder that is dead.
    steps:
      - id: properties
        checks:
          - {label: The blob's properties are read, missing: Azure has not yet shown you `shop.tfstate`, request: {matches: [shop.tfstate, "200"]}}
          - *alice-holds
        questions:
          - id: duration
            ask: What is the duration of Terraform's lease on a state, in the word that Azure uses?
            answer: infinite
            why: So Terraform never has to renew it, and it is still there after a crash.
          - id: lock-id
            ask: What is the `ID` in the blob's decoded `terraformlockid` metadata?
            answer: "{{lock.ID}}"
            why: The lease says only that the blob is taken. Who and why are in this note, which Terraform writes separately.
        notes: [*let-go-early, *alice-died]
        cautions: *around-alice
        hints:
          - The lease has a status, a state and a duration. The decoded metadata is the Lock Info, as JSON.
          - Run both commands in B. The ID is the first field of the JSON.
        solution:
          - {in: B, run: 'curl -sI "$STATE_URL?$SAS" | grep lease'}
          - {in: B, run: 'curl -sI "$STATE_URL?$SAS" | grep -o ''eyJ[[:graph:]]*'' | base64 -d'}
        also:
          - name: az
            needs: [az]
            do:
              - {in: B, run: az storage blob show -c tfstate -n shop.tfstate --query properties.lease}
              - {in: B, run: az storage blob show -c tfstate -n shop.tfstate --query metadata.terraformlockid -o tsv | base64 -d}

      - id: lease-id
        checks:
          - {label: Azure accepts your lease ID and renews the lease, missing: no renewal has been accepted yet, request: {matches: [lease renew, "200"]}}
          - *alice-holds
        notes:
          - *let-go-early
          - *alice-died
          - if: {request: {matches: [lease renew, "409"]}}
            say: That is not the lease's ID. Terraform chose the ID itself, and had one ready.
          - if: {request: {matches: [lease renew, "400"]}}
            say: A lease's ID is a GUID. Put your guess in place of `LEASE_ID`.
        cautions: *around-alice
        hints:
          - A lease ID is a GUID, and the client may propose it. You have seen one already.
          - Put the `ID` from the decoded metadata in place of `LEASE_ID`.
        solution:
          - {in: B, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: renew" -H "x-ms-lease-id: {{lock.ID}}"'}
        also:
          - name: az
            needs: [az]
            do: [{in: B, run: "az storage blob lease renew -c tfstate -b shop.tfstate --lease-id {{lock.ID}}"}]
        traps:
          - name: the state's lineage as the lease ID
            fails: request
            do: [{in: B, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: renew" -H "x-ms-lease-id: {{state.lineage}}"'}]
          - name: releasing Alice's lease with its ID
            fails: keep-lock
            do: [{in: B, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: release" -H "x-ms-lease-id: {{lock.ID}}"'}]

      - id: enforced
        checks:
          - {label: Azure refuses to delete the leased blob, missing: you have not yet tried to delete it, request: {matches: [DELETE, LeaseIdMissing]}}
        notes: [*let-go-early]
        cautions: *around-alice
        hints:
          - Leave A at its prompt, and send the delete from B with no lease ID.
        solution:
          - &delete {in: B, run: 'curl -X DELETE "$STATE_URL?$SAS"'}
        also:
          - name: az
            needs: [az]
            do: [{in: B, run: az storage blob delete -c tfstate -n shop.tfstate}]
          - name: after killing Alice's apply
            cautioned: true
            do: [{in: B, run: "kill -9 {{lock.pid}}"}, {in: A, until: done}, *delete]
          - name: after applying past her lease
            cautioned: true
            do: [&apply-unlocked {in: B, run: terraform apply -auto-approve -lock=false -var release=9}, *delete]
        traps:
          - name: deleting it after Alice has let go
            fails: keep-state
            do: [{in: A, type: "no", until: done}, *delete]
          - name: deleting the container, which the lease does not guard
            fails: keep-state
            do: [{in: B, run: 'curl -X DELETE "$CONTAINER_URL?restype=container&$SAS"'}]

  - id: by-hand
    setup: [*seed]
    never:
      - *keep-state
      - *keep-locking
    steps:
      - id: an-hour
        checks:
          - id: asked
            label: Azure answers a request for 3600 seconds
            missing: you have not yet asked for a lease of that length
            request: {matches: [lease acquire for 3600s, InvalidHeaderValue]}
        hints:
          - Run the command as it is shown. The error is the result.
        solution:
          - {in: A, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: acquire" -H "x-ms-lease-duration: 3600"'}
        also:
          - name: az
            needs: [az]
            do: [{in: A, run: az storage blob lease acquire -c tfstate -b shop.tfstate --lease-duration 3600}]

      - id: for-ever
        checks:
          - id: taken
            label: You take a lease that never expires
            missing: Azure has not granted you one in this step
            request: {matches: [lease acquire for ever, "201"]}
          - id: refused
            label: A plan with a `-lock-timeout` runs into it
            missing: it must have `-lock-timeout`, and start while you hold the lease
            ran: {command: plan, flags: -lock-timeout, exit: 1, error: '"terraformlockid" was empty'}
        questions:
          - id: no-wait
            ask: A plan with `-lock-timeout=5m` met a lease that was taken by hand. What did it do?
            options:
              - {text: It failed at once and named no holder, right: true, why: "Terraform waits only for a lock whose Lock Info it can read, and you wrote none."}
              - {text: It waited and then gave up, why: Put `time` in front of the plan and run it again.}
              - {text: It showed you as the holder, why: A lease has no owner's name. Read the error again.}
        notes:
          - if: {request: {matches: [lease acquire, "409"]}}
            say: The blob is leased already. If the first box is ticked, go on to the plan. If not, retry the scene and ask for -1 in this step.
        hints:
          - Change only the duration in the last command.
          - Acquire the lease with the duration `-1`, then run `terraform plan -lock-timeout=5m` in B.
        solution:
          - {in: A, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: acquire" -H "x-ms-lease-duration: -1" | tee ~/lease'}
          - &patient-plan {in: B, run: terraform plan -lock-timeout=5m, until: done}
        also:
          - name: az
            needs: [az]
            do: [{in: A, run: az storage blob lease acquire -c tfstate -b shop.tfstate --lease-duration -1}, *patient-plan]

      - id: break
        predictions:
          - id: unlock
            ask: Someone has leased a state's blob by hand. Can `terraform force-unlock` free it?
            answer: "{{unlock.exit}}"
            options:
              - {text: "Yes", is: "0"}
              - {text: "No", is: "1"}
            why: It compares your ID with the one in the metadata, and there is no metadata.
        checks:
          - id: unlock
            label: "`force-unlock` is tried on your lease"
            missing: give it any ID, and confirm with `yes` or `-force`
            ran: {command: force-unlock, exit: 1, error: was empty}
          - {id: broken, label: The lease is gone, missing: the blob is still leased, lock: {status: free}}
          - *plan-passes
        notes:
          - if: {lock: {status: free}}
            say: Now run a plan. If you skipped `force-unlock`, take the lease again and try it first.
        hints:
          - Breaking needs no lease ID. It works for anyone who may write the blob.
          - Run `terraform force-unlock -force 1234`, break the lease as shown, then run `terraform plan`.
        solution:
          - &any-id {in: B, run: terraform force-unlock -force 1234}
          - *break
          - *plan
        also:
          - name: az
            needs: [az]
            do: [*any-id, *az-break, *plan]
          - name: releasing it with its ID
            do:
              - *any-id
              - in: B
                run: >-
                  curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: release"
                  -H "$(grep -i x-ms-lease-id ~/lease | tr -d '\r')"
              - *plan
        traps:
          - name: applying past the lease
            fails: keep-locking
            do: [*apply-unlocked]

  - id: left-behind
    setup:
      - *seed
      - {in: ci, run: terraform apply -var release=2, until: prompt}
      - {run: "kill -9 {{lock.pid}}"}
      - {in: ci, until: done}
    never: [*keep-state, *keep-locking]
    steps:
      - id: break-orphan
        checks:
          - {id: broken, label: The dead job's lease is broken, missing: Azure has not accepted a break yet, request: {matches: [lease break, "202"]}}
          - {id: leftover, label: "The blob is free, and the job's metadata is still on it", lock: {status: free, leftover: true}}
        notes:
          - if: {ran: {command: force-unlock, exit: 0}}
            say: That is the better way at work, and it clears the metadata too. To see what the runbook's way leaves, retry the scene.
          - *note-gone
        hints:
          - Run the line in B, as it is shown. `force-unlock` would clear the metadata that you want to see.
        solution: [*break]
        also:
          - {name: az, needs: [az], do: [*az-break]}
        traps:
          - name: force-unlock, which clears the metadata too
            fails: leftover
            do: [&unlock {in: B, run: "terraform force-unlock -force {{lock.ID}}"}]

      # Terraform itself waits out the lease. A replay skips a learner's pauses,
      # so a check for a plan that is run after the expiry would fail there.
      - id: expire
        predictions:
          - id: fifteen
            ask: A blob still has a dead job's Lock Info. You lease it by hand for 15 seconds. What does a plan with `-lock-timeout=5m` do?
            answer: "{{waited.exit}}"
            options:
              - {text: It fails at once, was: ["It fails at once, as before"], is: "1"}
              - {text: "It waits, then goes through", is: "0"}
            why: Terraform keeps trying whenever the blob has Lock Info. The lease ran out, the plan took its turn, and it cleared the metadata as it ended.
        checks:
          - {id: taken, label: You take a lease for 15 seconds, missing: Azure has not granted you one yet, request: &fifteen-granted {matches: [lease acquire for 15s, "201"]}}
          - id: waited
            label: A plan starts during that lease, and is left to end
            missing: it needs `-lock-timeout`, must start within the 15 seconds, and must not be stopped
            ran: {command: plan, flags: -lock-timeout, without: -lock=false, exit: 0, before: {status: held, info: {Operation: OperationTypeApply}}, after: {has_info: false}}
        questions:
          - id: blamed
            ask: You broke a dead job's lease, then leased the blob by hand for 15 seconds. Whom would a refusal have named meanwhile?
            options:
              - {text: "You, as you held the lease", why: Taking a lease writes no metadata.}
              - {text: The dead job, right: true, why: "Its metadata was still on the blob. After a break, Lock Info can describe a holder that is long gone."}
              - {text: Nobody, why: "With no Lock Info the plan would have failed at once, as it did in the last scene."}
        notes:
          - *note-gone
          - if: {request: {matches: [lease acquire for ever, "201"]}}
            say: That lease never ends, and a plan would wait on it. Retry the scene, and ask for 15 seconds.
        cautions:
          - if: [{request: *fifteen-granted}, {request: {matches: [lease break, "202"]}}]
            say: >-
              You broke a lease that would have ended within seconds. A timed lease that stays is being
              renewed by a live program, and a break takes the blob from under it. Let `-lock-timeout` wait.
          - if: [{request: *fifteen-granted}, {request: {matches: [lease release, "200"]}}]
            say: >-
              You released the lease, so you did not see it run out. That is safe only because it was
              yours. Anyone else's timed lease needs nothing but a `-lock-timeout`.
        hints:
          - Have the plan typed in B before you take the lease in A.
          - Acquire the lease with the duration `15` in A, and at once run `terraform plan -lock-timeout=5m` in B.
        solution:
          - &fifteen {in: A, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: acquire" -H "x-ms-lease-duration: 15"'}
          - {in: B, run: terraform plan -lock-timeout=5m, until: done}
        also:
          - name: breaking the lease early
            cautioned: true
            do:
              - *fifteen
              - {in: B, run: terraform plan -lock-timeout=5m, until: waiting_for_lock}
              - {in: A, run: 'curl -i -X PUT -d "" "$STATE_URL?comp=lease&$SAS" -H "x-ms-lease-action: break" -H "x-ms-lease-break-period: 0"'}
              - {in: B, until: done}
        traps:
          - name: a plan that does not wait
            fails: waited
            do: [*fifteen, *plan]

  - id: live-holder
    files: [files, files-cache]
    copies: {A: alice, B: bob}
    show_cloud: true
    setup:
      - run: cd bob && terraform init && terraform apply -auto-approve && cd ../alice && terraform init && cloud hold cloud_cache.sessions
      - {in: A, run: terraform apply -auto-approve, until: gate}
    never:
      - *keep-state
      - keep-database
    steps:
      - id: unlock
        checks:
          - {label: Alice's apply has lost its lease, missing: it must lose it while it is still running, lock: {status: free, broken: true}}
          - {label: It is still creating the cache, running: {in: A, command: apply, is: gate}}
        notes:
          - if: {ran: {in: A, command: apply}}
            say: Alice's apply has ended, so there is no live holder to unlock. Retry the scene.
        hints:
          - A refused plan shows the lock's ID.
          - Run `terraform plan` in B, then `terraform force-unlock -force ID` with the ID that it shows.
        solution: [*plan, {in: B, run: "terraform force-unlock -force {{B.shown}}"}]
        also:
          - {name: breaking the lease with az, needs: [az], do: [*az-break]}

      - id: finish
        predictions:
          - id: saves
            ask: On Azure, Alice's apply has lost its lease, and nobody else has taken it. Can her apply save its state?
            answer: "{{ran.exit}}"
            options:
              - {text: "Yes, as nobody else holds it", is: "0"}
              - {text: "No, and it fails", is: "1"}
            why: Its write carries the ID of a lease that is gone, and Azure answers 412.
        checks:
          - {label: Alice's apply has ended, missing: it must finish its cache and end by itself, ran: {in: A, command: apply, exit: 1, error: errored.tfstate}}
          - {label: "Her cache is in the cloud, and not in the state", cloud: {untracked: [cloud_cache.sessions]}}
        notes:
          - if: {ran: {in: A, command: apply}}
            say: Alice's apply was stopped before it could finish the cache and try to save. Retry the scene, and leave A alone.
        hints:
          - Run `cloud release cloud_cache.sessions` in B, and watch A.
        solution:
          - {in: B, run: cloud release cloud_cache.sessions}
          - {in: A, until: done}

      - id: recover
        checks:
          - id: recorded
            label: The state has the cache, and agrees with the cloud
            cloud: {has: [cloud_cache.sessions], in_sync: true}
          - {id: plan, label: A plan in A goes through, ran: {in: A, command: plan, exit: 0, without: -lock=false}}
        questions:
          - id: meanwhile
            ask: Alice's new cache is recorded only in `errored.tfstate`. Suppose Bob has applied a change since, so her push is refused. What then?
            options:
              - {text: Push with `-force`, why: "Alice's file knows nothing of Bob's change, so that would erase it from the state."}
              - {text: Apply again, why: "The state has no cache, so Terraform would try to create a second one."}
              - {text: Keep the stored state and import the cache, right: true, why: "Each state has something that the other lacks. `errored.tfstate` tells you what to import."}
        notes:
          - if: {ran: {command: apply, error: already exists}}
            say: The cache exists, and the stored state does not know it. Push Alice's file instead.
          - if: {ran: {command: state push, exit: 1}}
            say: "`errored.tfstate` is in Alice's folder, so push from A. If the stored state has moved on, run `terraform import cloud_cache.sessions sessions` there."
        cautions:
          - if: {cloud: {lacks: [cloud_cache.sessions]}}
            say: >-
              You deleted the live cache to make the cloud match the state. At work its data would be
              gone. Only its record was missing: push `errored.tfstate`, or import it.
          - if: {ran: {command: state push, flags: -force, exit: 0}}
            say: >-
              You pushed with `-force`, which skips the check that nobody has written since. Had Bob
              applied, his change would be erased. Try a plain push, and import if it is refused.
          - *unlocked-push
        hints:
          - Scroll A back past the error about the lock. The one before it names a file and a command.
          - Run `terraform state push errored.tfstate` in A, then `terraform plan`.
        solution:
          - {in: A, run: terraform state push errored.tfstate}
          - &alice-plans {in: A, run: terraform plan}
        also:
          - name: importing after a second apply has failed
            do:
              - &again {in: A, run: terraform apply -auto-approve}
              - {in: A, run: terraform import cloud_cache.sessions sessions}
              - *alice-plans
          - name: forcing the push
            cautioned: true
            do: [{in: A, run: terraform state push -force errored.tfstate}, *alice-plans]
          - name: deleting the cache and making it again
            cautioned: true
            do: [{in: A, run: cloud delete cloud_cache.sessions}, *again, *alice-plans]
        traps:
          - {name: applying again, fails: recorded, do: [*again]}

  - id: snapshot
    files: [files, files-snapshot]
    show_cloud: true
    setup:
      - run: terraform init && terraform apply -auto-approve && terraform state rm cloud_database.orders
    never: [*keep-state, keep-database]
    steps:
      - id: fetch
        checks:
          - {label: A snapshot is downloaded, missing: you have not fetched a snapshot of the blob yet, request: {matches: [GET, shop.tfstate snapshot, "→ 20"]}}
          - {label: "`good.tfstate` has the database", missing: save a state that still records it under that name, file: {path: good.tfstate, contains: [cloud_database]}}
        notes:
          - if: {file: {path: good.tfstate, omits: [cloud_database]}}
            say: That file has no database. Look at it, and at `echo $SNAP` in the same terminal. You want the snapshot from just before Bob's write.
        hints:
          - A snapshot is named by its time, so the newest sorts last.
          - Run the commands in one terminal, so that `$SNAP` is set.
        solution:
          - in: A
            run: >-
              SNAP=$(curl -s "$CONTAINER_URL?restype=container&comp=list&include=snapshots&$SAS" |
              grep -o '<Snapshot>[^<]*' | cut -d'>' -f2 | sort | tail -1)
          - {in: A, run: 'curl -s "$STATE_URL?snapshot=$SNAP&$SAS" -o good.tfstate'}
        also:
          - name: az
            needs: [az]
            do:
              - {in: A, run: "SNAP=$(az storage blob list -c tfstate --include s --query '[].snapshot' -o tsv | sort | tail -1)"}
              - {in: A, run: az storage blob download -c tfstate -n shop.tfstate --snapshot $SNAP -f good.tfstate -o none}
        traps:
          - name: downloading the current blob
            fails: file
            do: [{in: A, run: 'curl -s "$STATE_URL?$SAS" -o good.tfstate'}]

      - id: restore
        checks:
          - {id: restored, label: "The state has the database, and agrees with the cloud", cloud: {in_sync: true}}
          - *plan-passes
        notes:
          - if: {ran: {command: state push, exit: 1, error: serial}}
            say: The snapshot's serial is lower than the stored one. That guard stops accidents, and this time you mean it.
          - if: {ran: {command: apply, error: already exists}}
            say: The database was never gone. Only its record is, and `good.tfstate` has that.
        cautions:
          - if: {request: {matches: [PUT shop.tfstate → 20]}}
            say: >-
              You wrote straight to the blob. Nothing checked that the file was a state, and Terraform
              took no snapshot of what it replaced. `terraform state push` does both.
          - *unlocked-push
        hints:
          - Push it as you pushed Alice's file. `terraform state push -help` lists the flags.
          - Run `terraform state push -force good.tfstate`, then `terraform plan`.
        solution:
          - {in: A, run: terraform state pull > before.tfstate}
          - {in: A, run: terraform state push -force good.tfstate}
          - *plan
        also:
          - name: importing the one database
            do: [{in: A, run: terraform import cloud_database.orders orders}, *plan]
          - name: uploading the file
            cautioned: true
            do: [{in: A, run: 'curl -T good.tfstate "$STATE_URL?$SAS" -H "x-ms-blob-type: BlockBlob"'}, *plan]
          - name: pushing without the lease
            cautioned: true
            do: [{in: A, run: terraform state push -force -lock=false good.tfstate}, *plan]
        traps:
          - name: a push without -force
            fails: restored
            do: [{in: A, run: terraform state push good.tfstate}]

      - id: judgement
        questions:
          - id: management-lock
            ask: Bob puts a `CanNotDelete` management lock on the storage account that holds a state. What does it prevent?
            options:
              - {text: Two applies at once, why: That is the lease's job. Terraform never looks at a management lock.}
              - {text: Deleting the account, right: true, why: "It guards Resource Manager operations. It is worth having, and does nothing for a single blob."}
              - {text: Deleting or overwriting the state's blob, why: "Blob requests go to the data plane, which a management lock does not cover."}
          - id: role
            ask: A pipeline signs in with `use_azuread_auth = true`, and runs plan and apply. Which role does it need for the state?
            options:
              - {text: Contributor on the subscription, why: "That manages the account, and can even fetch its keys. It gives an Entra ID token no access to blobs."}
              - {text: Storage Blob Data Reader on the container, why: "Taking a lease is a write, so even a plan would be refused."}
              - {text: Storage Blob Data Contributor on the container, right: true, why: "It can read, write and lease there, and nowhere else. It can also break a lease, so give it to few."}
          - id: keys
            ask: A whole team reaches its state in Azure with one `ARM_ACCESS_KEY`. What should replace it?
            options:
              - {text: "Entra ID, with shared keys disabled", right: true, why: "Each person and pipeline then has its own role, and its own name in the logs."}
              - {text: The same key in a `.tfbackend` file that Git ignores, why: "It still opens the whole account, and `init` copies it into `.terraform`."}
              - {text: One long-lived SAS token for the container, why: "That is narrower, but still a shared secret that names nobody."}
          - id: protection
            ask: What brings a state in Azure back after a bad write, and also after its container is deleted?
            options:
              - {text: "`snapshot = true`", why: "Snapshots live with the blob, and go with its container. Only Terraform's own writes make one."}
              - {text: Blob versioning and container soft delete, right: true, why: "Versions keep every write by any client, and soft delete keeps the container. Turn on blob soft delete too."}
              - {text: Geo-redundant storage with a readable second region, why: It copies the bad write and the delete as faithfully as anything else.}
          - id: logs
            ask: Someone broke the lease on a state's blob last night. Where do you find out who?
            options:
              - {text: The subscription's Activity Log, why: That records Resource Manager operations. A lease is a data-plane request.}
              - {text: "`StorageBlobLogs`, if it was being collected", right: true, why: "Look for `BreakBlobLease`. It needs a diagnostic setting made beforehand, and names a person only under Entra ID."}
              - {text: The blob's `terraformlockid` metadata, why: "That names who lost the lease, and only until the next run."}
        hints:
          - Resource Manager looks after the account. The data plane looks after blobs and leases. Ask which one each choice acts on.
