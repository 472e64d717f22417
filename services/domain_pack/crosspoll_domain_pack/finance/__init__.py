"""The finance pack: what it reads in text. Prices are in `markets`."""
