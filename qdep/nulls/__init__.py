"""Ways to rearrange y, and the p-values that follow from them."""
