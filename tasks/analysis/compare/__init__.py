"""Two sets of judgements side by side: pair by pair where they are of the same citations, and else as two rates."""
