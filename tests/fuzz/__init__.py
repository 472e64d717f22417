"""Every parser of our own, fed with damaged input. `make fuzz` runs it."""
