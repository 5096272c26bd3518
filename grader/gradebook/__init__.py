"""From raw scores to final ones, and into the instructor's own gradebook."""
