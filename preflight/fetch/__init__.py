"""Everything that comes over the network, and the rule on what may."""
