"""Text, JSON, tables, plots and HTML, from the plain records that `analysis` returns."""
