"""Section 5.2 and chapter 6 of the dissertation, on rendered toys."""
