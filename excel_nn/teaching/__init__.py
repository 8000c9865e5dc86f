"""What lessons share: the page, diagrams, the self-check, exercises, expected values and the record."""
