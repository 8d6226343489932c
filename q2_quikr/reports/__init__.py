"""HTML reports: one page frame, one module per report."""
