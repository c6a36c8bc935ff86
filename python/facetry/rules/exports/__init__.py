"""Rules written out. `writer` chooses the wording once; a module for each language spells it."""
