"""Ways to rearrange y that keep its serial dependence, and the settings that fix them."""
