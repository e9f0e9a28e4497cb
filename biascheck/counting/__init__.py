"""From Arrow batches to counts, and from spellings to what they mean."""
