"""The table of measures, and the functions that give one number for two series."""
