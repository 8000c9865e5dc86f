"""What the templates that train a multilayer network in the sheet share."""
