"""The step function beside its smooth version, the sigmoid."""
