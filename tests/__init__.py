"""The tests run with the process set up as the command sets it up."""

from evenblur.process import configure

configure()
