"""The order in which a student is taught: from pairs, or from unpaired examples."""
