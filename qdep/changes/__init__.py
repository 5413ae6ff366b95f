"""Whether dependence changed, and when: the steps behind `change_test`."""
