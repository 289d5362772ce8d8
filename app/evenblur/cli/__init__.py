"""The command line: parse, call one operation, present.

Commands import their work inside the function, so that `--help` loads no pixel library.
"""
