"""Prints what start.c does."""

import contextlib
import sys

import m

with contextlib.suppress(m.SingularError):
    print(*m.initial([float(word) for word in sys.argv[1:]]))
