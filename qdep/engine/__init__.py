"""What every study is made of.

A study prepares a panel (`panel`), picks a statistic (`statistics`) and the draws (`draws`), runs
them (`resample`), reduces the values to p-values or intervals (`reducers`), and describes what it
found (`result`). `family` does the middle steps for many pairs of series at once.
"""
