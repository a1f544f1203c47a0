"""From bytes to cells: text files and workbooks as tables, with no meaning given to a column yet."""
