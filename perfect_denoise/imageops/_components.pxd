from libc.stdint cimport int32_t

# Pixels side by side in one row. The end is excluded.
ctypedef struct Run:
    int32_t row, start, end, number
