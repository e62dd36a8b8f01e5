"""How cataloguers write dates, names and places. Plain Python, no Django."""
