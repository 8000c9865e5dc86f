"""Any network of tensors as a workbook: inputs and answers, a map, the layers and the weights."""
