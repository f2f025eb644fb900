Left out to save space.
