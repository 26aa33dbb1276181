"""One module a command. They parse and print, and decide nothing."""
