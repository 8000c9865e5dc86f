"""What any part may need: errors, whole files, progress and child processes."""
