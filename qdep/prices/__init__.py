"""Price files, returns, volatility and the sample data."""
