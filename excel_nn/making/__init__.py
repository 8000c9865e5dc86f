"""From keys and a table to a lesson, and from a lesson to the bytes of a verified workbook."""
