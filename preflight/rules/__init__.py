"""One module and one page a rule. The folder says what the rule's `check` is given."""
