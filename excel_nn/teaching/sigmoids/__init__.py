"""What the three sigmoid templates share, and the working sheets of each."""
