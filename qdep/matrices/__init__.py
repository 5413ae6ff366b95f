"""A measure for all pairs of many series, on the whole sample or through time.

The table is cut into *tiles*: one group of columns against another. Within a tile, the columns
that share their dates are measured together by matrix products, where the measure has such a
form and the shape makes it pay. Every other pair is measured by itself, from columns that are
sorted once.

Tables here have a row a series. The cuts depend on the data alone, never on who does the work, so
every number of workers and every executor gives the same bits.
"""
