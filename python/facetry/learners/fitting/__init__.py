"""Short rules for labelled rows, some of whose labels may be wrong."""
