"""The default spec of each template, shipped as `excel_nn.templates`."""
