"""Prints what events.c does."""

import m

run = m.begin(0, m.initial())
while event := m.advance(run, 3):
    print(*event, run.t)
print(*run.x, end=" ")
