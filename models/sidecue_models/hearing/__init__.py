"""From sound to clauses, voices and words."""
