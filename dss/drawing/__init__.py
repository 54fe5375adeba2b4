"""Trees as people see them: text, SVG and DOT."""
