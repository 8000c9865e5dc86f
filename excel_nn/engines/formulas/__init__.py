"""The adapter over `formulas`. Only this folder uses the insides of that library and of `schedula`."""
