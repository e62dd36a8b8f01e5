"""Reading CVQA, MaRVL and Country211 from the files in which they are published."""
