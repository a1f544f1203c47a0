"""Methods that close the gap, and leave a proof."""
