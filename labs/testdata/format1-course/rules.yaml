- id: keep-state
  if: {state: {exists: false}}
  why: The state is gone.
- id: keep-lock
  when: {lock: forceable}
  if: {lock: {broken: true}}
  why: Its holder was alive.
