"""What rendering found out, as immutable values. Nothing here runs a program."""
